#include "protocols/environment/syntaxes.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/error.hpp"
#include "sim/named.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::string limit_text(std::int64_t bytes) {
  return bytes < 0 ? "none" : std::to_string(std::min(bytes, size_limit.count()));
}

Meaning all_keys(const Variable& variable, const std::string& value) {
  Meaning meaning;
  for (const std::string& key : variable.keys) meaning[key] = value;
  return meaning;
}

Meaning choice(const Variable& variable, std::string_view text) {
  std::vector<std::string> words;
  words.reserve(variable.values.size());
  for (const std::string& entry : variable.values) words.push_back(entry.substr(0, entry.find('=')));
  const std::string& chosen = variable.values[index_among(words, text)];
  return all_keys(variable, chosen.substr(chosen.find('=') + 1));
}

bool is_among(std::string_view word, std::string_view list) {
  const auto words = split(list, " ");
  return std::find(words.begin(), words.end(), word) != words.end();
}

Meaning flag(const Variable& variable, bool on) {
  const std::string word = on ? "true" : "false";
  return variable.values.empty() ? all_keys(variable, word) : choice(variable, word);
}

Meaning mpich_flag(const Variable& variable, std::string_view text) {
  const bool on = is_among(text, "1 yes true on YES TRUE ON");
  if (!on && !is_among(text, "0 no false off NO FALSE OFF")) {
    throw InputError("MPI_Init fails on '{}'; write 1, yes, true or on, or 0, no, false or off, in one letter case",
                     text);
  }
  return flag(variable, on);
}

Meaning openmpi_flag(const Variable& variable, std::string_view text) {
  const std::string word = lower(text.substr(std::min(text.find_first_not_of(" \t"), text.size())));
  char* end = nullptr;
  const bool nonzero = std::strtoll(word.c_str(), &end, 10) != 0;
  if (*end == '\0') return flag(variable, nonzero);
  const bool on = is_among(word, "true t yes y enabled");
  if (!on && !is_among(word, "false f no n disabled"))
    throw InputError("Open MPI rejects '{}'; write a number, true, yes or enabled, or false, no or disabled", text);
  return flag(variable, on);
}

/// "8k", "inf", "auto", or "intra:4k,inter:16k". The keys are the one between nodes, then the one within.
Meaning ucx_threshold(const Variable& variable, std::string_view text) {
  Meaning meaning;
  for (const std::string_view item : split(text, ",")) {
    const std::string scope = lower(item.substr(0, item.find(':') + 1));
    const std::string value = lower(item.substr(scope.size()));
    std::string remark;
    const auto size = value == "inf" ? size_limit.count() : read_size(variable, value, remark);
    if ((!size && value != "auto") || (!scope.empty() && scope != "intra:" && scope != "inter:")) {
      throw InputError("'{}' is not a size, inf, auto, or intra:SIZE,inter:SIZE", item);
    }
    if (size && scope != "intra:") meaning[variable.keys.front()] = limit_text(*size + variable.offset);
    if (size && scope != "inter:") meaning[variable.keys.back()] = limit_text(*size + variable.offset);
  }
  return meaning;
}

/// [size][,[small][,[low:high][,[in][,out]]]], where a routing is a zone from 0 to 3, or 4 for deterministic.
Meaning pami_routing(const Variable& variable, std::string_view text, std::string& remark) {
  std::vector<std::string> fields(1);
  for (const char letter : text)
    letter == ',' ? static_cast<void>(fields.emplace_back()) : fields.back().push_back(letter);
  if (fields.size() > 5) throw InputError("expected [size][,[small][,[low:high][,[in][,out]]]]");
  fields.resize(5);
  Meaning meaning;
  if (const auto size = fields[0].empty() ? std::nullopt : read_size(variable, fields[0], remark)) {
    meaning["mpi.rendezvous.adaptive_above"] = limit_text(*size);
  }
  if (!fields[1].empty() && fields[1] != "4") {
    meaning["mpi.rendezvous.adaptive_above"] = "none";
    remark = "small messages are routed dynamically, but in the same zones as large ones";
  }
  for (const auto& [index, key] : {std::pair(2U, "routing.band"), {3U, "routing.zone_in_band"}, {4U, "routing.zone"}}) {
    if (!fields[index].empty()) meaning[key] = fields[index];
  }
  return meaning;
}

}  // namespace

std::optional<std::int64_t> read_size(const Variable& variable, std::string_view text, std::string& remark) {
  const std::string whole(trim(text));
  const bool c_number = variable.syntax == "c-number";
  char* end = nullptr;
  const std::int64_t number =
      std::clamp<std::int64_t>(std::strtoll(whole.c_str(), &end, c_number ? 0 : 10), -1, size_limit.count());
  std::string suffix = lower(end);
  const bool has_digits = end != whole.c_str() && number >= 0;
  if (c_number) {
    if (!has_digits || !suffix.empty())
      remark = fmt::format("the library takes no suffix, and reads '{}' as {}", text, number);
    return std::max(number, variable.least);
  }
  if (variable.syntax == "ucx-threshold" && suffix.ends_with('b')) suffix.pop_back();
  const std::size_t power =
      suffix.empty()
          ? 0
          : std::string_view(variable.syntax == "size-kmg" || variable.syntax == "ucx-threshold" ? " kmg" : " km")
                .find(suffix[0]);
  if (!has_digits || suffix.size() > 1 || power == std::string_view::npos) {
    remark = fmt::format("the library cannot read '{}', and keeps its default; write digits, with K or M", text);
    return std::nullopt;
  }
  return std::max(std::min(number, size_limit.count() >> (10 * power)) << (10 * power), variable.least);
}

Meaning meaning_of(const Variable& variable, std::string_view text, std::int64_t added, std::string& remark) {
  if (variable.syntax == "text") return all_keys(variable, std::string(text));
  if (variable.syntax == "choice") return choice(variable, trim(text));
  if (variable.syntax == "mpich-flag") return mpich_flag(variable, text);
  if (variable.syntax == "openmpi-flag") return openmpi_flag(variable, text);
  if (variable.syntax == "ucx-threshold") return ucx_threshold(variable, text);
  if (variable.syntax == "pami-routing") return pami_routing(variable, text, remark);
  auto size = read_size(variable, text, remark);
  if (size && variable.most != 0 && *size > variable.most) {
    remark = fmt::format("the library lowers it to {}", variable.most);
    size = variable.most;
  }
  return size ? all_keys(variable, limit_text(*size + added + variable.offset)) : Meaning();
}

}  // namespace fabrisim
