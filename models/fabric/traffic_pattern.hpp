#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "models/topology/topology.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// Where a NIC's next packet goes. A NIC that is told its own number stays silent for good.
using Destinations = std::function<NicId(NicId from, Random&)>;

struct TrafficPattern {
  std::string_view name;
  std::string_view help;
  Destinations (*make)(const Topology&, std::uint64_t seed);
};

std::span<const TrafficPattern> traffic_patterns();

}  // namespace fabrisim
