#pragma once

#include "models/routing/gates.hpp"
#include "models/topology/dragonfly.hpp"

namespace fabrisim {

/// The pieces that dragonfly routes are made of, for one packet at one switch. A packet's `route` is its third group
/// plus one, or 0 while it goes the minimal way.
class DragonflySteps {
 public:
  using Place = Dragonfly::Place;
  /// For the step to another group: the local hop's channel, and the global hop's.
  struct Channels {
    std::uint8_t local;
    std::uint8_t global;
  };

  DragonflySteps(const Dragonfly& dragonfly, const Crossing& crossing, Candidates& candidates)
      : dragonfly_(dragonfly),
        crossing_(crossing),
        candidates_(candidates),
        here_(dragonfly.place(crossing.here)),
        target_(dragonfly.place(crossing.target)) {}

  [[nodiscard]] Place here() const { return here_; }
  [[nodiscard]] Place target() const { return target_; }
  [[nodiscard]] bool in_target_group() const { return here_.group == target_.group; }
  [[nodiscard]] bool in_third_group() const { return crossing_.packet.route == here_.group + 1; }
  [[nodiscard]] bool has_third_group() const { return dragonfly_.global().groups() > 2; }

  /// Lists the local links to another switch of this group.
  [[gnu::always_inline]] void to_member(std::uint32_t member, Candidate way) const {
    const std::uint32_t links = dragonfly_.size().links_per_switch_pair;
    const bool all = links == 1 || crossing_.packet.adaptive;
    way.port = dragonfly_.local_port(here_.member, member) + (all ? 0 : crossing_.pick(links));
    candidates_.add(way, all ? links : 1);
  }

  /// Lists the minimal way on: to the packet's third group if it has yet to reach one, else to the target's.
  /// Returns whether that is a link of this switch's own.
  [[gnu::always_inline]] bool onwards(Channels channels) const {
    const std::uint32_t route = crossing_.packet.route;
    return to_group(route == 0 || in_third_group() ? target_.group : route - 1, channels,
                    {.weight = 0, .route = route});
  }

  /// Lists a way through a random third group.
  [[gnu::always_inline]] void through_third_group(Channels channels, Role role) const {
    const std::uint32_t third = any_but(crossing_, dragonfly_.global().groups(), here_.group, target_.group);
    to_group(third, channels, {.role = role, .weight = 3, .route = third + 1});
  }

 private:
  /// This switch's own links there, or else the way to one switch that has a link. Each adds its hops to the weight
  /// of `way`, with the last local hop if that group is the target's.
  [[gnu::always_inline]] bool to_group(std::uint32_t group, Channels channels, Candidate way) const {
    const auto all = dragonfly_.global().between(here_.group, group);
    auto gates = gates_of(all, here_.member);
    const auto weight = [&](const Gate& gate, int hops) {
      return static_cast<std::uint16_t>(
          way.weight + hops +
          (static_cast<int>(group == target_.group) & static_cast<int>(gate.far_member != target_.member)));
    };
    if (gates.empty()) {
      const Gate& gate = all[all.size() == 1 ? 0 : crossing_.pick(all.size())];
      const PortId beyond = dragonfly_.wiring().first_port(crossing_.here - here_.member + gate.member) + gate.port;
      to_member(gate.member, {0, channels.local, way.role, weight(gate, 2), way.route, beyond});
      return false;
    }
    if (gates.size() > 1 && !crossing_.packet.adaptive) gates = gates.subspan(crossing_.pick(gates.size()), 1);
    for (const Gate& gate : gates) candidates_.add({gate.port, channels.global, way.role, weight(gate, 1), way.route});
    return true;
  }

  const Dragonfly& dragonfly_;
  const Crossing& crossing_;
  Candidates& candidates_;
  Place here_;
  Place target_;
};

}  // namespace fabrisim
