#pragma once

#include "models/routing/routing.hpp"
#include "models/topology/wiring.hpp"

namespace fabrisim {

/// The links from one NIC to another, both NICs' own included, for a packet that is not adaptive.
std::vector<PortId> idle_route(const Wiring& wiring, const Routing& routing, NicId from, NicId to);

}  // namespace fabrisim
