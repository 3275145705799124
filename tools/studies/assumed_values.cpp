#include "tools/studies/assumed_values.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/api/procurement.hpp"

namespace fabrisim {
namespace {

/// Makes a time longer, or a rate lower, by those factors. Any other value stays.
void worsen(MachineConfig& machine, const std::string& key, const std::string& value, Worsening by) {
  if (key.starts_with("routing.")) return;
  if (key == "links.efficiency") {
    machine.set(key, std::clamp(parse_number(value) / by.rates, 0.001, 1.0));
    return;
  }
  const Time least = key.starts_with("links.") ? nanoseconds(1) : Time();
  const std::array<std::function<void()>, 3> kinds{
      [&] { machine.set(key, std::max(Time(std::llrint(parse_time(value).real() * by.times)), least)); },
      [&] { machine.set(key, Bandwidth{parse_bandwidth(value).bytes_per_s / by.rates}); },
      [&] { machine.set(key, Rate{parse_rate(value).per_s / by.rates}); }};
  for (const auto& kind : kinds) {
    try {
      return kind();
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace

bool is_in_doubt(const Setting& setting) {
  return setting.source == Source::fallback || setting.basis == assumed || setting.basis == loose_source;
}

bool is_of_bill(std::string_view key) { return key.starts_with("cost.") || key.starts_with("power."); }

MachineConfig with_assumed_values(const System& system, Worsening by) {
  MachineConfig machine = system.config;
  for (const auto& [key, setting] : system.settings.values()) {
    if (is_in_doubt(setting)) worsen(machine, key, join(setting.words), by);
  }
  return machine;
}

std::array<MachineConfig, 2> machines_in_doubt(const System& system) {
  return {with_assumed_values(system, {1 + assumed_change, 1 - assumed_change}),
          with_assumed_values(system, {1 - assumed_change, 1 + assumed_change})};
}

MachineConfig with_dearer(const System& system, const std::string& key, double factor) {
  const std::string value = join(system.settings.values().at(key).words);
  const std::size_t unit = std::min(value.find_first_of("kW"), value.size());
  const double most = key == "cost.support" ? 1 : key == "power.pue" ? 10 : HUGE_VAL;
  const double figure = std::min(parse_number(trim(std::string_view(value).substr(0, unit))) * factor, most);
  MachineConfig machine = system.config;
  return machine.set(key, fmt::format("{}{}", figure, value.substr(unit)));
}

}  // namespace fabrisim
