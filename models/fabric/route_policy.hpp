#pragma once

#include "models/fabric/links.hpp"
#include "models/fabric/trains.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// The selection function of adaptive routing. It picks among a routing algorithm's candidates by what a switch knows
/// itself: its queues, its credits, and the congestion feedback on its neighbours' queues that came with those credits.
/// The rule, least load times hops, is UGAL's (Singh, 2005). No switch knows anything of queues further away.
class RoutePolicy {
 public:
  RoutePolicy(const Machine& machine, const Links& links, const Trains& trains, const Engine& engine);

  /// The candidate with the least load times weight. Ties are broken at random.
  const Candidate& pick(const Crossing& crossing, const Candidates& candidates, std::uint32_t first_channel) const;

  /// Remembers the backlog that a credit, the payload of `event`, reports of the switch that it came from.
  void accept_feedback(const Event& event, const Credit& credit);

  /// The way that the packet's flow took here last, unless it has paused since. The caller fills in a fresh one.
  std::pair<Candidate&, bool> path_of_flow(const Crossing& crossing);

 private:
  friend class FabricBatches;

  /// The routing state is in it: a way suits only packets that came as far in the same manner.
  static std::uint64_t flow_key(const Crossing& crossing) {
    const Packet& packet = crossing.packet;
    return hash_of(pack(packet.source, packet.destination), pack(crossing.here, packet.route),
                   pack(packet.hops, packet.channel));
  }

  struct Feedback {
    Bytes backlog;
    Time received;
  };
  struct FlowPath {
    Candidate way;
    Time used;
  };

  [[nodiscard]] Bytes remote_backlog(SwitchId here, PortId port) const;
  /// Among trains, feedback and a flow's packets come less often. So they are dated ahead, to last as much longer.
  [[nodiscard]] Time dated(Time now, Time lifetime) const { return now + lifetime * (trains_.length() - 1); }
  // Other units may be up to a lookahead behind, and must still find what they would have.
  [[nodiscard]] bool is_forgotten(Time since, Time lifetime, Time now) const {
    return since + lifetime + engine_.lookahead() < now;
  }

  const Wiring& wiring_;
  const Links& links_;
  const Trains& trains_;
  const Engine& engine_;
  SteeringSpec spec_;
  Bytes bias_;
  HashMap<Feedback> feedback_;
  HashMap<FlowPath> flows_;
};

}  // namespace fabrisim
