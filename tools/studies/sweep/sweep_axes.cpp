#include <fmt/format.h>

#include <cmath>

#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/studies/sweep/sweep.hpp"

namespace fabrisim {
namespace {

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

/// In seconds, bytes or their rates.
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

using Change = std::function<void(Scenario&)>;

Change seed_change(std::uint64_t seed) {
  return [seed](Scenario& scenario) {
    Damage damage = scenario.machine.damage();
    scenario.seed = damage.seed = seed;
    if (damage.any()) scenario.machine.set_damage(damage);
  };
}

/// Checks a value at once, unless that takes a machine. There is no change for an option of the workload.
Change change_for(const std::string& key, const std::string& value) {
  const std::string name = lower(key);
  const auto number = [&](double least, double most) {
    const double given = parse_number(value);
    if (given < least || given > most) throw InputError("{} is outside the limits of {} to {}", value, least, most);
    return given;
  };
  if (name == "seed") return seed_change(static_cast<std::uint64_t>(parse_integer(value)));
  if (name == "ppn") {
    number(1, 65536);
    return [count = static_cast<std::uint32_t>(parse_integer(value))](Scenario& scenario) {
      scenario.layout.ranks_per_node = count;
    };
  }
  if (name == "compute-scale") return [scale = number(0, 1e9)](Scenario& scenario) { scenario.compute_scale = scale; };
  if (name == "background") return [load = number(0, 1)](Scenario& scenario) { scenario.background = load; };
  if (name == "placement") return [value](Scenario& scenario) { scenario.layout.placement = value; };
  if (name == "allocation") return [value](Scenario& scenario) { scenario.layout.allocation = value; };
  if (name == "on") return [value](Scenario& scenario) { scenario.machine.use_machine(value); };
  if (name == "mpi") return [value](Scenario& scenario) { scenario.machine.use_library(value); };
  if (name == "model") {
    return [model = static_cast<NetworkModel>(index_among(names_of(network_model_names), value))](Scenario& scenario) {
      scenario.machine.use_model(model);
    };
  }
  if (is_variable(key)) return [key, value](Scenario& scenario) { scenario.machine.set_variable(key, value); };
  if (key.find('.') != std::string::npos || value.starts_with('{') || name == "name")
    return [text = key + "=" + value](Scenario& scenario) { scenario.machine.assign(text, "--vary"); };
  return {};
}

std::vector<std::string> values_in(const std::string& text, std::size_t equals, const std::string& key) {
  std::vector<std::string> values;
  int depth = 0;
  for (std::size_t start = equals + 1, at = start; at <= text.size(); ++at) {
    depth += text[at] == '[' || text[at] == '{' ? 1 : text[at] == ']' || text[at] == '}' ? -1 : 0;
    if (at < text.size() && (text[at] != ',' || depth > 0)) continue;
    const std::string_view item = trim(std::string_view(text).substr(start, at - start));
    if (item.empty()) throw InputError("'{}' has an empty value", text);
    const bool is_range = item.find("..") != std::string_view::npos && item.find_first_of("0123456789") == 0;
    if (is_range) {
      add_range(item, is_variable(key), values);
    } else {
      const bool is_size = item.find_first_of("0123456789") == 0 && lower(item).ends_with("ib");
      values.push_back(is_size && is_variable(key) ? std::to_string(parse_bytes(item).count()) : std::string(item));
    }
    start = at + 1;
  }
  return values;
}

template <class Value, class Label, class Quantity>
SweepAxis axis_over(const std::string& key, const std::vector<Value>& values, Label label, Quantity quantity) {
  SweepAxis axis{key, {}};
  for (const Value value : values)
    axis.values.push_back(
        {label(value), quantity(value), [=](Scenario& scenario) { scenario.machine.set(key, value); }});
  return axis;
}

constexpr auto shown = [](auto value) { return show(value); };

}  // namespace

bool is_variable(const std::string& key) {
  return key.find('.') == std::string::npos && key.find('_') != std::string::npos && key != lower(key);
}

SweepAxis vary(const std::string& key, const std::vector<Time>& values) {
  return axis_over(key, values, shown, [](Time time) { return to_seconds(time); });
}

SweepAxis vary(const std::string& key, const std::vector<Bytes>& values) {
  return axis_over(key, values, shown, [](Bytes bytes) { return bytes.real(); });
}

SweepAxis vary(const std::string& key, const std::vector<Bandwidth>& values) {
  return axis_over(key, values, shown, [](Bandwidth bandwidth) { return bandwidth.bytes_per_s; });
}

SweepAxis vary(const std::string& key, const std::vector<double>& values) {
  return axis_over(
      key, values, [](double number) { return fmt::format("{}", number); }, [](double number) { return number; });
}

SweepAxis vary_seed(std::uint64_t first, std::uint32_t count) {
  SweepAxis axis{"seed", {}};
  // One past the limit is enough for the sweep to refuse it.
  for (std::uint64_t seed = first; axis.values.size() < std::min<std::size_t>(count, most_points + 1); ++seed)
    axis.values.push_back({std::to_string(seed), static_cast<double>(seed), seed_change(seed)});
  return axis;
}

SweepAxis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  SweepAxis axis{std::string(trim(text.substr(0, equals))), {}};
  if (equals == std::string::npos || axis.name.empty()) throw InputError("--vary: '{}' is not KEY=A,B,C", text);
  if (lower(axis.name) == "ranks") axis.name = "ranks";
  for (const std::string& value : at_place("--vary", [&] { return values_in(text, equals, axis.name); })) {
    axis.values.push_back(
        {value, quantity_in(value), at_place("--vary " + axis.name, [&] { return change_for(axis.name, value); })});
    axis.is_of_workload = !axis.values.back().apply;
  }
  return axis;
}

}  // namespace fabrisim
