#include <fmt/format.h>

#include <cmath>

#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/studies/sweep/sweep.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t most_points = 100'000;

struct RangeKind {
  double (*parse)(std::string_view);
  std::string (*brief)(double);
  std::string_view unit;
};

constexpr auto range_kinds = std::to_array<RangeKind>({
    {parse_number, [](double number) { return fmt::format("{:.12g}", number); }, ""},
    {[](std::string_view text) { return parse_bytes(text).real(); },
     [](double number) { return show(Bytes(std::llround(number))); }, ""},
    {[](std::string_view text) { return parse_time(text).real(); },
     [](double number) { return show(Time(std::llround(number))); }, " ps"},
    {[](std::string_view text) { return parse_bandwidth(text).bytes_per_s; },
     [](double number) { return show(Bandwidth{number}); }, " B/s"},
    {[](std::string_view text) { return parse_rate(text).per_s; }, [](double number) { return show(Rate{number}); },
     " /s"},
});

/// Real libraries take few suffixes, so a variable's values are `plain`.
void add_range(std::string_view text, bool plain, std::vector<std::string>& values) {
  const std::size_t dots = text.find("..");
  const std::size_t sign = std::min(text.find_first_of("+*", dots), text.size());
  const bool adds = text.substr(sign).starts_with('+');
  for (const RangeKind& kind : range_kinds) {
    std::array<double, 3> numbers{};
    try {
      numbers = {kind.parse(trim(text.substr(0, dots))), kind.parse(trim(text.substr(dots + 2, sign - dots - 2))),
                 sign == text.size() ? 2 : (adds ? kind.parse : parse_number)(trim(text.substr(sign + 1)))};
    } catch (const InputError&) {
      continue;
    }
    const auto [first, last, step] = numbers;
    if (last < first || (adds ? step <= 0 : step <= 1 || first <= 0))
      throw InputError("the range '{}' does not rise; write it as 1KiB..64KiB or 0..1+0.25", text);
    for (std::size_t steps = 0; values.size() <= most_points; ++steps) {
      const double value = adds ? first + step * static_cast<double>(steps) : first * std::pow(step, steps);
      if (value > last + 1e-9 * std::abs(last)) break;
      const bool is_exact =
          &kind == range_kinds.data() || (!plain && kind.parse(kind.brief(value)) == std::round(value));
      values.push_back(is_exact ? kind.brief(value) : fmt::format("{:.0f}{}", value, kind.unit));
    }
    return;
  }
  throw InputError("the ends and the step of the range '{}' are not quantities of one kind", text);
}

void apply(ScenarioChoice& choice, const std::string& key, const std::string& value) {
  const std::string name = lower(key);
  const auto number = [&](double least, double most) {
    const double given = parse_number(value);
    if (given < least || given > most) throw InputError("{} is outside the limits of {} to {}", value, least, most);
    return given;
  };
  if (name == "seed") {
    choice.job.seed = choice.system.damage.seed = static_cast<std::uint64_t>(parse_integer(value));
  } else if (name == "ppn") {
    number(1, 65536);
    choice.job.ranks_per_node = static_cast<std::uint32_t>(parse_integer(value));
  } else if (name == "compute-scale") {
    choice.compute_scale = number(0, 1e9);
  } else if (name == "background") {
    choice.background = number(0, 1);
  } else if (name == "placement" || name == "allocation") {
    (name == "placement" ? choice.job.placement : choice.job.allocation) = value;
  } else if (name == "on" || name == "mpi") {
    (name == "on" ? choice.system.machine : choice.system.library) = value;
  } else if (name == "model") {
    choice.system.model = static_cast<NetworkModel>(index_among(names_of(network_model_names), value));
  } else if (key.find_first_of("._") != std::string::npos || value.starts_with('{') || name == "name") {
    (is_variable(key) ? choice.system.environment : choice.system.varied).push_back(fmt::format("{}={}", key, value));
  } else {
    throw InputError(
        "this is no machine key, no library's variable, and not one of: {}. A workload's own options cannot be varied",
        options_to_vary);
  }
}

}  // namespace

std::optional<double> quantity_in(const std::string& value) {
  for (const RangeKind& kind : range_kinds) {
    try {
      return kind.parse(value) / (kind.unit == " ps" ? 1e12 : 1);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

bool is_variable(const std::string& key) {
  return key.find('.') == std::string::npos && key.find('_') != std::string::npos;
}

SweepAxis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  SweepAxis axis{std::string(trim(text.substr(0, equals))), {}};
  if (equals == std::string::npos || axis.key.empty()) throw InputError("'{}' is not KEY=A,B,C", text);
  int depth = 0;
  for (std::size_t start = equals + 1, at = start; at <= text.size(); ++at) {
    depth += text[at] == '[' || text[at] == '{' ? 1 : text[at] == ']' || text[at] == '}' ? -1 : 0;
    if (at < text.size() && (text[at] != ',' || depth > 0)) continue;
    const std::string_view item = trim(std::string_view(text).substr(start, at - start));
    if (item.empty()) throw InputError("'{}' has an empty value", text);
    const bool is_range = item.find("..") != std::string_view::npos && item.find_first_of("0123456789") == 0;
    if (is_range) {
      add_range(item, is_variable(axis.key), axis.values);
    } else {
      const bool is_size = item.find_first_of("0123456789") == 0 && lower(item).ends_with("ib");
      axis.values.push_back(is_size && is_variable(axis.key) ? std::to_string(parse_bytes(item).count())
                                                             : std::string(item));
    }
    start = at + 1;
  }
  return axis;
}

std::vector<SweepPoint> sweep_points(const ScenarioChoice& base, const std::vector<SweepAxis>& axes) {
  std::vector<SweepPoint> points{{{}, base}};
  for (const SweepAxis& axis : axes) {
    if (points.size() * axis.values.size() > most_points)
      throw InputError("--vary: past the limit of {} points", with_commas(most_points));
    if (std::count_if(axes.begin(), axes.end(),
                      [&](const SweepAxis& other) { return lower(other.key) == lower(axis.key); }) > 1)
      throw InputError("--vary: {} is varied twice", axis.key);
    std::vector<SweepPoint> longer;
    for (const SweepPoint& point : points) {
      for (const std::string& value : axis.values) {
        longer.push_back(point);
        longer.back().values.push_back(value);
        at_place("--vary " + axis.key, [&] { apply(longer.back().choice, axis.key, value); });
      }
    }
    points = std::move(longer);
  }
  return points;
}

}  // namespace fabrisim
