#pragma once

#include <memory>

#include "models/routing/routing.hpp"
#include "models/topology/distances.hpp"

namespace fabrisim {

/// Keeps a machine's own routing wherever that still works. A packet that it leaves with no way on moves for good to
/// further channels, which take shortest paths. So one failed link disturbs only the packets that would have used it.
std::unique_ptr<Routing> route_around_failures(std::shared_ptr<const Routing> own, const Wiring& wiring,
                                               FailedLinks failed);

}  // namespace fabrisim
