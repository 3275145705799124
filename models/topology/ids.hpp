#pragma once

#include <cstdint>

namespace fabrisim {

using SwitchId = std::uint32_t;
using NodeId = std::uint32_t;
using NicId = std::uint32_t;
using RankId = std::uint32_t;
/// One end of a cable, numbered across the machine. It also names the direction of the link that leaves there.
using PortId = std::uint32_t;
inline constexpr PortId no_port = ~PortId{0};

/// Cables that share a bandwidth and a latency; an index into the topology's class names.
using LinkClass = std::uint8_t;
inline constexpr LinkClass host_links = 0;
/// On tori and dragonflies.
inline constexpr LinkClass local_links = 1;
inline constexpr LinkClass global_links = 2;

/// What a random stream is for.
enum RandomPurpose : std::uint8_t {
  for_routing,
  for_traffic,
  for_pattern,
  for_allocation,
  for_placement,
  for_failures,
  for_slow_links,
  for_workload,
  for_jitter,
  for_noise,
  for_marking,
  for_entropy
};

}  // namespace fabrisim
