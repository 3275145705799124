#pragma once

#include <algorithm>

#include "models/routing/routing.hpp"
#include "models/topology/dragonfly.hpp"

namespace fabrisim {

/// The pieces that dragonfly routes are made of, for one packet at one switch.
class DragonflySteps {
 public:
  struct Place {
    std::uint32_t group;
    std::uint32_t member;
  };

  DragonflySteps(const Dragonfly& dragonfly, const Crossing& crossing)
      : dragonfly_(dragonfly), crossing_(crossing), here_(place(crossing.here)), target_(place(crossing.target)) {}

  [[nodiscard]] Place here() const { return here_; }
  [[nodiscard]] Place target() const { return target_; }

  /// Lists the local link to another switch of this group.
  void to_member(std::uint32_t member, Candidate way, Candidates& candidates) const {
    way.port = dragonfly_.local_port(here_.member, member);
    candidates.push_back(way);
  }

  /// Lists ways to another group: this switch's own links there, or else the way to a switch that has one. Each
  /// adds its hops to the weight of `way`, with the last local hop if that group is the target's.
  void to_group(std::uint32_t group, Candidate way, Candidates& candidates) const {
    const auto all = dragonfly_.gates(here_.group, group);
    const auto first = std::partition_point(all.begin(), all.end(), [&](auto& g) { return g.member < here_.member; });
    const auto last = std::find_if(first, all.end(), [&](auto& gate) { return gate.member != here_.member; });
    auto gates = first == last ? all : std::span(first, last);
    if (gates.size() > 1 && (first == last || !crossing_.packet.adaptive)) gates = gates.subspan(pick(gates.size()), 1);
    for (const Dragonfly::Gate& gate : gates) {
      const bool lands_short = group == target_.group && gate.far_member != target_.member;
      Candidate through = way;
      through.weight = static_cast<std::uint16_t>(way.weight + (first == last ? 2 : 1) + (lands_short ? 1 : 0));
      through.port = gate.port;
      if (first == last) {
        to_member(gate.member, through, candidates);
      } else {
        candidates.push_back(through);
      }
    }
  }

  /// A group other than this one and the target's. There must be one.
  [[nodiscard]] std::uint32_t third_group() const {
    std::uint32_t group = pick(dragonfly_.size().groups - 2);
    group += group >= std::min(here_.group, target_.group) ? 1 : 0;
    return group + (group >= std::max(here_.group, target_.group) ? 1 : 0);
  }

 private:
  [[nodiscard]] Place place(SwitchId id) const {
    return {id / dragonfly_.size().switches_per_group, id % dragonfly_.size().switches_per_group};
  }

  /// At random for an adaptive packet; else the same for every packet between its two NICs.
  [[nodiscard]] std::uint32_t pick(std::size_t count) const {
    const Packet& packet = crossing_.packet;
    const auto bits =
        packet.adaptive ? crossing_.random.bits() : hash_of(packet.source, packet.destination, crossing_.here);
    return pick_below(bits, static_cast<std::uint32_t>(count));
  }

  const Dragonfly& dragonfly_;
  const Crossing& crossing_;
  Place here_;
  Place target_;
};

}  // namespace fabrisim
