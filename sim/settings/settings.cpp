#include "sim/settings/settings.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {

void Settings::overlay(const Values& values) {
  constexpr std::string_view kind = ".kind";
  for (const auto& [key, setting] : values) {
    const auto earlier = values_.find(key);
    if (!key.ends_with(kind) || earlier == values_.end()) continue;
    if (lower(join(earlier->second.words)) != lower(join(setting.words))) {
      erase_section(key.substr(0, key.size() - kind.size()));
    }
  }
  for (const auto& [key, setting] : values) values_[key] = setting;
}

void Settings::underlay(const Values& values) { values_.insert(values.begin(), values.end()); }

std::vector<std::string> Settings::erase_section(const std::string& section) {
  std::vector<std::string> erased;
  for (const auto& [key, setting] : values_) {
    if (key.starts_with(section + ".")) erased.push_back(key);
  }
  for (const std::string& key : erased) values_.erase(key);
  return erased;
}

bool Settings::is_declared(const std::string& key) const {
  return std::any_of(declared_.begin(), declared_.end(), [&](const Parameter& known) { return known.key == key; });
}

bool Settings::has(const Parameter& parameter) {
  if (!is_declared(parameter.key)) declared_.push_back(parameter);
  return values_.contains(parameter.key);
}

const Setting& Settings::find(const Parameter& parameter) {
  if (has(parameter)) return values_.at(parameter.key);
  if (!parameter.fallback.empty()) {
    return values_[parameter.key] = {{parameter.fallback}, false, Source::fallback, "by default", ""};
  }
  for (const auto& [key, setting] : values_) {
    if (!is_declared(key) && edit_distance(key, parameter.key) <= 3) {
      refuse(key, fmt::format("unknown key; the nearest known key is {}, which is required", parameter.key));
    }
  }
  throw InputError("{}: {} is missing; add it ({})", subject_, parameter.key, parameter.help);
}

const std::string& Settings::scalar(const Parameter& parameter) {
  const Setting& setting = find(parameter);
  if (setting.is_list) refuse(parameter.key, "takes one value, not a list");
  if (setting.words.empty()) refuse(parameter.key, "has no value; give one, or remove the key");
  return setting.words.front();
}

template <class Value, class Parse>
Value Settings::checked(const std::string& key, const std::string& word, Range<Value> range, Parse parse) const {
  const Value value = about(key, [&] { return parse(word); });
  if (value < range.least || value > range.most) {
    refuse(key, fmt::format("{} is outside the limits of {} to {}", word, show(range.least), show(range.most)));
  }
  return value;
}

std::string Settings::text(const Parameter& parameter) { return scalar(parameter); }

std::vector<std::string> Settings::texts(const Parameter& parameter) { return find(parameter).words; }

std::string Settings::path(const Parameter& parameter) {
  // Made absolute where it is kept, so that the resolved file works from anywhere.
  std::string whole = std::filesystem::absolute(std::filesystem::path(find(parameter).folder) / scalar(parameter));
  values_[parameter.key].words = {whole};
  values_[parameter.key].is_path = true;
  return whole;
}

std::size_t Settings::choice(const Parameter& parameter, const std::vector<std::string>& names) {
  const std::string& word = scalar(parameter);
  std::find_if(declared_.begin(), declared_.end(), [&](const Parameter& known) {
    return known.key == parameter.key;
  })->choices = names;
  return about(parameter.key, [&] { return index_among(names, word); });
}

bool Settings::to_flag(const std::string& key, const std::string& word) const {
  const std::string name = lower(word);
  if (name == "true" || name == "yes" || name == "on") return true;
  if (name == "false" || name == "no" || name == "off") return false;
  refuse(key, fmt::format("'{}' is not true or false", word));
}

bool Settings::flag(const Parameter& parameter) { return to_flag(parameter.key, scalar(parameter)); }

std::vector<bool> Settings::flags(const Parameter& parameter) {
  std::vector<bool> result;
  for (const std::string& word : find(parameter).words) result.push_back(to_flag(parameter.key, word));
  return result;
}

std::uint32_t Settings::count(const Parameter& parameter, Range<std::int64_t> range) {
  return static_cast<std::uint32_t>(checked(parameter.key, scalar(parameter), range, parse_integer));
}

std::vector<std::uint32_t> Settings::counts(const Parameter& parameter, Range<std::int64_t> range) {
  const Setting& setting = find(parameter);
  std::vector<std::uint32_t> result;
  result.reserve(setting.words.size());
  for (const std::string& word : setting.words) {
    result.push_back(static_cast<std::uint32_t>(checked(parameter.key, word, range, parse_integer)));
  }
  return result;
}

double Settings::number(const Parameter& parameter, Range<double> range) {
  return checked(parameter.key, scalar(parameter), range, parse_number);
}

Time Settings::time(const Parameter& parameter, Range<Time> range) {
  return checked(parameter.key, scalar(parameter), range, parse_time);
}

Bytes Settings::bytes(const Parameter& parameter, Range<Bytes> range) {
  return checked(parameter.key, scalar(parameter), range, parse_bytes);
}

Bandwidth Settings::bandwidth(const Parameter& parameter) {
  return checked<Bandwidth>(parameter.key, scalar(parameter), {{1e3}, {1e18}}, parse_bandwidth);
}

double Settings::measure(const Parameter& parameter, std::string_view unit) {
  const auto parse = [&](std::string_view text) {
    if (!text.ends_with(unit)) throw InputError("'{}' is not a number of {}, as in 5 {}", text, unit, unit);
    text.remove_suffix(unit.size());
    return text.ends_with('k') ? 1e3 * parse_number(trim(text.substr(0, text.size() - 1))) : parse_number(trim(text));
  };
  return checked<double>(parameter.key, scalar(parameter), {0, 1e9}, parse);
}

Rate Settings::rate(const Parameter& parameter) {
  return checked<Rate>(parameter.key, scalar(parameter), {{1}, {1e18}}, parse_rate);
}

std::vector<std::string> Settings::names_in(const std::string& section) const {
  std::vector<std::string> names;
  for (const auto& [key, setting] : values_) {
    if (!key.starts_with(section + ".")) continue;
    const std::size_t start = section.size() + 1;
    std::string name = key.substr(start, key.find('.', start) - start);
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(std::move(name));
  }
  return names;
}

bool Settings::set_with(const std::string& key, const std::string& other) const {
  const auto source_of = [&](const std::string& name) {
    return values_.contains(name) ? values_.at(name).source : Source::fallback;
  };
  return source_of(key) > Source::library && source_of(key) >= source_of(other);
}

void Settings::warn_unused(const std::string& key, const std::string& cause) {
  if (!set_with(key, cause)) return;
  warn(fmt::format("{}: {} has no effect while {} is {}", values_.at(key).place, key, cause,
                   values_.contains(cause) ? join(values_.at(cause).words) : "not set"));
}

bool Settings::applies(const Parameter& parameter, bool matters, const std::string& cause) {
  if (has(parameter) && !matters) warn_unused(parameter.key, cause);
  return matters;
}

void Settings::warn_if_overridden(const std::string& key, const std::vector<std::string>& narrower) {
  std::vector<std::string> winners;
  std::copy_if(narrower.begin(), narrower.end(), std::back_inserter(winners),
               [&](const std::string& other) { return values_.contains(other) && set_with(key, other); });
  if (winners.empty()) return;
  const bool everywhere = winners.size() == narrower.size();
  // Whoever wrote both in one place meant the exception.
  if (!everywhere) std::erase_if(winners, [&](const std::string& other) { return set_with(other, key); });
  if (!winners.empty())
    warn(fmt::format("{}: {} has no effect{} these override it: {}", values_.at(key).place, key,
                     everywhere ? ", because" : " where", join(winners)));
}

std::string Settings::place_of(const std::string& key) const {
  const auto found = values_.find(key);
  const bool given = found != values_.end() && found->second.source != Source::fallback;
  return fmt::format("{}: {}", given ? found->second.place : subject_, key);
}

void Settings::refuse(const std::string& key, std::string_view cause) const {
  throw InputError("{}: {}", place_of(key), cause);
}

void Settings::drop_left_behind(std::string_view prefix, const std::string& cause) {
  const Source source = values_.at(cause).source;
  std::erase_if(values_, [&](const auto& entry) {
    return entry.first.starts_with(prefix) && entry.second.source < source && !is_declared(entry.first);
  });
}

void Settings::refuse_unknown_keys() const {
  std::vector<std::string> known;
  known.reserve(declared_.size());
  for (const Parameter& parameter : declared_) known.push_back(parameter.key);
  for (const auto& [key, setting] : values_) {
    if (is_declared(key) || setting.offered) continue;
    const std::string section = key + ".";
    const auto inner = std::find_if(known.begin(), known.end(), [&](auto& name) { return name.starts_with(section); });
    const std::string kind = key.substr(0, key.find('.')) + ".kind";
    const std::string where = is_declared(kind) && values_.contains(kind)
                                  ? fmt::format(" while {} is {}", kind, join(values_.at(kind).words))
                                  : "";
    if (inner == known.end())
      refuse(key, fmt::format("unknown key{}; the nearest known key is {}", where, nearest(key, known)));
    if (!setting.words.empty()) refuse(key, fmt::format("is a section, not a value; set a key such as {}", *inner));
  }
}

}  // namespace fabrisim
