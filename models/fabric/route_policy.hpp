#pragma once

#include "models/fabric/links.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// Picks among a routing algorithm's candidates by what a switch knows itself: its queues, its credits, and the news
/// of its neighbours' queues that came with those credits.
class RoutePolicy {
 public:
  RoutePolicy(const Machine& machine, const Links& links, const Engine& engine);

  /// The candidate with the least load times weight. Ties are broken at random.
  const Candidate& pick(const Crossing& crossing, const Candidates& candidates, std::uint32_t first_channel) const;

  void hear(SwitchId here, const Credit& credit);

  /// The way that the packet's flow took here last, unless it has paused since. The caller fills in a fresh one.
  std::pair<Candidate&, bool> path_of_flow(const Crossing& crossing);

  void warm_news(SwitchId here, PortId port) const { prefetch_bucket(news_, pack(here, port)); }
  void warm(SwitchId here, const Candidates& candidates) const {
    for (const Candidate& candidate : candidates) {
      prefetch(links_.output(wiring_.first_port(here) + candidate.port));
      if (candidate.beyond != no_port) warm_news(here, candidate.beyond);
    }
  }
  void warm_flow(const Crossing& crossing) const { prefetch_bucket(flows_, flow_key(crossing)); }

 private:
  /// The routing state is part of it: a way suits only packets that came as far in the same manner.
  static std::uint64_t flow_key(const Crossing& crossing) {
    const Packet& packet = crossing.packet;
    return hash_of(pack(packet.source, packet.destination), pack(crossing.here, packet.route),
                   pack(packet.hops, packet.channel));
  }

  struct News {
    Bytes backlog;
    Time heard;
  };
  struct FlowPath {
    Candidate way;
    Time used;
  };

  [[nodiscard]] Bytes remote_backlog(SwitchId here, PortId port) const;
  // Other units may be up to a lookahead behind, and must still find what they would have.
  [[nodiscard]] bool is_forgotten(Time since, Time lifetime) const {
    return since + lifetime + engine_.lookahead() < engine_.now();
  }

  const Wiring& wiring_;
  const Links& links_;
  const Engine& engine_;
  SteeringSpec spec_;
  Bytes detour_penalty_;
  HashMap<News> news_;
  HashMap<FlowPath> flows_;
};

}  // namespace fabrisim
