#pragma once

#include "models/network/links.hpp"

namespace fabrisim {

/// Picks among a routing algorithm's candidates by what a switch knows itself: its queues and its credits.
class RoutePolicy {
 public:
  RoutePolicy(const Machine& machine, const Links& links);

  /// The candidate with the least load times weight. Ties are broken at random.
  const Candidate& pick(const Candidates& candidates, PortId first_port, Bytes size, Random& random) const;

 private:
  const Links& links_;
  Bytes detour_penalty_;
};

}  // namespace fabrisim
