#pragma once

#include <functional>
#include <span>

#include "models/topology/wiring.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// The most that the first half of each rail's NICs can send to the rest, with the NICs in the order of their switches'
/// `place`. The true bisection is hard to find, and is no more than this.
Bandwidth cut_between_halves(const Wiring& wiring, std::span<const Bandwidth> by_class,
                             const std::function<std::uint32_t(SwitchId)>& place);

/// The same, given the bandwidth of each port's link.
Bandwidth cut_between_halves(const Wiring& wiring, const std::function<Bandwidth(PortId)>& bandwidth_at,
                             const std::function<std::uint32_t(SwitchId)>& place);

/// The same, where a switch's place is its distance from the rail's first NIC.
Bandwidth cut_around_first_nic(const Wiring& wiring, std::span<const Bandwidth> by_class);

}  // namespace fabrisim
