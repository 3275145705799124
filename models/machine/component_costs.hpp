#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

/// What there is to buy, once links that share a port are counted as one.
struct PartCounts {
  struct OfLinks {
    /// A split cable to several NICs is one. Between switches each link has its own.
    std::int64_t cables = 0;
    std::int64_t switch_ports = 0;
    std::int64_t nic_ports = 0;
  };
  /// By LinkClass.
  std::vector<OfLinks> links;
  /// By class.
  std::map<std::string, std::int64_t> switches;
  /// The most ports that one switch has cabled, and the first that has.
  std::uint32_t most_ports = 0;
  SwitchId fullest = 0;
};

PartCounts count_parts(const Machine& machine);

/// An ISO 4217 code in capitals; empty if the key is not set.
std::string read_currency(Settings& settings, const Parameter& key);

/// The `cost` and `power` sections, and how the links are cabled. Refuses a switch with more ports than `switch.radix`.
void read_component_costs(Settings& settings, Machine& machine);

}  // namespace fabrisim
