#pragma once

#include <memory>
#include <string>

#include "models/routing/routing.hpp"
#include "models/topology/wiring.hpp"

namespace fabrisim {

/// The same algorithm, but a candidate that breaks the rules of `Routing::list` throws InputError. Switches trust their
/// routing, so a mistake in one that is under development would otherwise crash the run, or give a wrong time.
std::unique_ptr<Routing> check_routing(std::unique_ptr<Routing> own, std::string name, const Wiring& wiring);

}  // namespace fabrisim
