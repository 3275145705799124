#pragma once

#include <span>

#include "models/topology/wiring.hpp"
#include "sim/units.hpp"

namespace fabrisim {

/// The most that one half of the NICs can send to the other, where NICs that hang off the same or nearby switches
/// stay together. The true bisection is hard to find, and is no more than this.
Bandwidth cut_between_halves(const Wiring& wiring, std::span<const Bandwidth> by_class);

}  // namespace fabrisim
