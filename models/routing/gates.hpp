#pragma once

#include <algorithm>

#include "models/routing/routing.hpp"
#include "models/topology/groups.hpp"

namespace fabrisim {

/// Those of `gates` that `member` has.
inline std::span<const Gate> gates_of(std::span<const Gate> gates, std::uint32_t member) {
  const auto first = std::partition_point(gates.begin(), gates.end(), [&](const Gate& g) { return g.member < member; });
  return {first, std::find_if(first, gates.end(), [&](const Gate& gate) { return gate.member != member; })};
}

/// A number below `count` that is neither `a` nor `b`, which differ. There must be one.
inline std::uint32_t any_but(const Crossing& crossing, std::uint32_t count, std::uint32_t a, std::uint32_t b) {
  std::uint32_t other = crossing.pick(count - 2);
  other += other >= std::min(a, b) ? 1 : 0;
  return other + (other >= std::max(a, b) ? 1 : 0);
}

}  // namespace fabrisim
