#pragma once

#include "models/routing/routing.hpp"
#include "models/topology/wiring.hpp"

namespace fabrisim {

/// Finds the links from one NIC to another, both NICs' own included, for a packet that is not adaptive.
class RouteFinder {
 public:
  RouteFinder(const Wiring& wiring, const Routing& routing) : wiring_(wiring), routing_(routing) {}

  const std::vector<PortId>& find(NicId from, NicId to);
  /// Of the last route found.
  [[nodiscard]] const std::vector<PortId>& links() const { return links_; }

 private:
  const Wiring& wiring_;
  const Routing& routing_;
  Candidates candidates_;
  std::vector<PortId> links_;
};

inline std::vector<PortId> idle_route(const Wiring& wiring, const Routing& routing, NicId from, NicId to) {
  return RouteFinder(wiring, routing).find(from, to);
}

}  // namespace fabrisim
