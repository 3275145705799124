#pragma once

#include <algorithm>

#include "models/routing/routing.hpp"
#include "models/topology/groups.hpp"

namespace fabrisim {

/// Those of a group's global links, sorted by switch, that start at its switch `member`.
[[gnu::always_inline]] inline std::span<const Gate> gates_of(std::span<const Gate> gates, std::uint32_t member) {
  if (gates.size() == 1) return gates.first(gates[0].member == member ? 1 : 0);
  if (gates.size() > 16) {
    const auto first =
        std::partition_point(gates.begin(), gates.end(), [&](const Gate& g) { return g.member < member; });
    return {first, std::find_if(first, gates.end(), [&](const Gate& gate) { return gate.member != member; })};
  }
  // Counting has no branch to mispredict.
  std::size_t before = 0;
  std::size_t own = 0;
  for (const Gate& gate : gates) {
    before += gate.member < member ? 1 : 0;
    own += gate.member == member ? 1 : 0;
  }
  return gates.subspan(before, own);
}

/// A number below `count` that is neither `a` nor `b`, which differ. There must be one.
inline std::uint32_t any_but(const Crossing& crossing, std::uint32_t count, std::uint32_t a, std::uint32_t b) {
  std::uint32_t other = crossing.pick(count - 2);
  other += other >= std::min(a, b) ? 1 : 0;
  return other + (other >= std::max(a, b) ? 1 : 0);
}

}  // namespace fabrisim
