#pragma once

#include <memory>

#include "models/routing/routing.hpp"
#include "models/topology/switch_graph.hpp"

namespace fabrisim {

/// Deterministic shortest paths without a table for each destination: the digits of its number choose among equal ways,
/// level by level, as in Dmodc (Gliksberg et al., 2019). On a regular tree that is destination-mod-k. Set-up takes one
/// search for each set of twins, so it suits trees. Null if the routes need more than `most_channels`.
std::unique_ptr<Routing> make_computed_routes(const Wiring& wiring, SwitchGraph graph, std::uint32_t most_channels);

}  // namespace fabrisim
