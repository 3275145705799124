#include "sim/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace fabrisim {
namespace {

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return result;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

void split_into(std::vector<std::string_view>& parts, std::string_view text, std::string_view separators) {
  parts.clear();
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && std::find(separators.begin(), separators.end(), text[at]) == separators.end()) continue;
    if (const auto part = trim(text.substr(start, at - start)); !part.empty()) parts.push_back(part);
    start = at + 1;
  }
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  split_into(parts, text, separators);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::optional<std::int64_t> to_integer(std::string_view text) { return to_number<std::int64_t>(text); }

std::optional<double> to_real(std::string_view text) {
  const auto number = to_number<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const auto best = std::min_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
  return best == candidates.end() ? std::string() : *best;
}

bool natural_less(std::string_view a, std::string_view b) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  // A letter, or a number as a digit, its length and its digits without leading zeros.
  const auto take = [&](std::string_view& text) {
    if (!is_digit(text.front()))
      return std::tuple(static_cast<unsigned char>(std::exchange(text, text.substr(1)).front()), std::size_t{0},
                        std::string_view());
    std::string_view number(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
    text.remove_prefix(number.size());
    while (number.starts_with('0')) number.remove_prefix(1);
    return std::tuple(static_cast<unsigned char>('0'), number.size(), number);
  };
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (const auto order = take(left) <=> take(right); std::is_neq(order)) return std::is_lt(order);
  }
  return left.empty() && right.empty() ? a < b : left.empty();
}

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t at = digits.size(); at > sign + 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(std::int64_t number, std::string_view noun) {
  std::string text = with_commas(number).append(" ").append(noun);
  if (number != 1) text += noun.ends_with("ch") ? "es" : "s";
  return text;
}

}  // namespace fabrisim
