#include "tools/calibration/table_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

bool is_real(std::string_view word) { return to_real(word).has_value(); }

bool is_real_but_for_commas(std::string_view word) {
  std::string without(word);
  std::erase(without, ',');
  return is_real(without);
}

bool is_power_of_two(Bytes bytes) { return std::popcount(static_cast<std::uint64_t>(bytes.count())) <= 1; }

}  // namespace

std::optional<TableRows> TableRows::under(const Words& names, Curve& curve) {
  const bool is_barrier = curve.pattern == Pattern::collective && curve.collective == Collective::barrier;
  const auto has = [&](std::string_view name) { return std::find(names.begin(), names.end(), name) != names.end(); };
  TableRows rows;
  if (names.size() < 2) return std::nullopt;
  if (names[0] == "#" && (names[1] == "size" || (is_barrier && names[1] == "avg"))) {
    // OSU: the size, then the mean. A message rate has more digits than its bandwidth.
    rows.counts_messages_ = has("messages/s");
    rows.column_ = is_barrier ? 0 : rows.counts_messages_ ? 2 : 1;
    rows.has_sizes_ = !is_barrier;
    return rows;
  }
  rows.has_groups_ = names[0] == "group";
  const auto first = names.begin() + (rows.has_groups_ ? 1 : 0);
  if (*first != "#bytes" && *first != "#repetitions") return std::nullopt;
  // The message rate is the same in every version, whereas a megabyte has changed its meaning.
  const auto value = std::find_if(first, names.end(), [&](std::string_view name) {
    return curve.is_stream() ? name == "msg/sec" : name.starts_with("t_avg") || name.starts_with("t[");
  });
  if (value == names.end()) return std::nullopt;
  rows.column_ = static_cast<std::size_t>(value - first);
  rows.columns_ = static_cast<std::size_t>(names.end() - first);
  rows.has_sizes_ = *first == "#bytes";
  rows.counts_messages_ = true;
  curve.send_blocks = has("msg/sec");
  curve.needs_layout = rows.has_sizes_ && !has("#repetitions");  // only the probe leaves those out
  return rows;
}

std::optional<std::pair<Bytes, double>> TableRows::point_in(const Words& words, const Curve& curve,
                                                            bool is_unfinished) const {
  if (words.size() <= column_ || (columns_ != 0 && words.size() != columns_) ||
      !std::all_of(words.begin(), words.end(), is_real))
    return std::nullopt;
  const Bytes bytes(has_sizes_ ? to_integer(words[0]).value_or(-1) : 0);
  const std::string_view written = words[column_];
  const double value = to_real(written).value_or(-1);
  if (bytes < Bytes() || bytes > size_limit || value < 0) return std::nullopt;
  if (curve.answer && has_sizes_) {
    // IMB's rate has no decimals, so only the bandwidth beside it shows whether it has lost digits.
    const double megabytes = to_real(words[column_ - 1]).value_or(0);
    if (is_unfinished && (value + 1) * bytes.real() < 0.5e6 * megabytes) return std::nullopt;
  } else if (is_unfinished && words.size() == column_ + 1 &&
             written.size() - std::min(written.find('.'), written.size()) < 3) {
    return std::nullopt;  // the tools print two decimals
  }
  // Any two or three numbers look like a row, but the tools that print so few only ever double their sizes.
  if (words.size() <= 3 && (curve.points.size() >= 3 || (!curve.points.empty() && to_integer(written))) &&
      !is_power_of_two(bytes) &&
      std::all_of(curve.points.begin(), curve.points.end(), [](auto& point) { return is_power_of_two(point.first); }))
    return std::nullopt;
  return std::pair(bytes, !curve.is_stream() ? value * 1e-6
                          : counts_messages_ ? 1 / value
                                             : bytes.real() / (value * 1e6));
}

std::optional<double> TableRows::over_groups(double seconds, const Curve& curve) {
  by_group_.push_back(seconds);
  if (by_group_.size() < curve.groups) return std::nullopt;
  const std::vector<double> all = std::exchange(by_group_, {});
  return curve.is_stream() ? *std::max_element(all.begin(), all.end())
                           : std::accumulate(all.begin(), all.end(), 0.0) / curve.groups;
}

void TableRows::end(const LineReader& lines, const Warn& warn) {
  if (!std::exchange(by_group_, {}).empty())
    warn(fmt::format("{}: the size before this lacks some groups' rows, and is left out", lines.place()));
}

void TableRows::read(Words words, Curve& curve, const LineReader& lines, const Warn& warn) {
  if (words.empty() || !is_real_but_for_commas(words[0])) return;
  if (std::any_of(words.begin(), words.end(), [](std::string_view word) {
        return word.starts_with("out-of-mem") || word.starts_with("time-out") || word.starts_with("int-overflow");
      }))
    return;
  std::erase(words, "pass");  // OSU's check of the data
  if (has_groups_) words.erase(words.begin());
  if (words.size() > std::max<std::size_t>(column_, 1) &&
      std::all_of(words.begin(), words.end(), is_real_but_for_commas) &&
      !std::all_of(words.begin(), words.end(), is_real))
    lines.refuse("a number has a comma; write it with a decimal point");

  const auto point = point_in(words, curve, lines.is_unfinished());
  // One row whose size does not rise is a stray line. With more, it began another benchmark.
  if (point && has_fallen_) lines.refuse("the sizes above this row do not rise; is a benchmark's title missing?");
  if (point) has_fallen_ = !curve.points.empty() && point->first <= curve.points.rbegin()->first;
  if (!point || has_fallen_) {
    warn(fmt::format("{}: this row is cut short or is no result, and is left out", lines.place()));
    return;
  }
  columns_ = words.size();
  const auto [bytes, own_seconds] = *point;
  if (std::exchange(groups_size_, bytes) != bytes) end(lines, warn);
  const double seconds = has_groups_ ? over_groups(own_seconds, curve).value_or(0) : own_seconds;
  if (seconds > 0 && std::isfinite(seconds)) curve.points[bytes] = seconds;
}

}  // namespace fabrisim
