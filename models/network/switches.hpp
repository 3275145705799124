#pragma once

#include "models/network/congestion_control.hpp"
#include "models/network/fair_queues.hpp"
#include "models/network/links.hpp"
#include "models/network/route_policy.hpp"

namespace fabrisim {

/// Every switch of the machine: virtual cut-through, lossless, with a finite buffer for each input and channel.
/// A packet is routed as its head arrives, and then waits at its output, where channels and inputs take turns.
/// The crossbar is never the bottleneck, and a blocked packet holds up others only by filling their buffer.
class Switches : public Pinned {
 public:
  Switches(const Stage& stage, Links& links, CongestionControl* control, const Sharing& sharing, std::uint64_t seed);

  /// By the main job's packets.
  [[nodiscard]] std::int64_t crossings() const { return crossings_; }

 private:
  struct Exit {
    SwitchId owner;
    PortId port;
  };
  struct Hop {
    PortId port;
    std::uint32_t route;
    std::uint8_t channel;
  };

  struct Leaving {
    const Packet& packet;
    PortId input;
    Time ready;
    /// These replace the packet's.
    std::uint32_t route;
    std::uint32_t longest_wait;
  };

  void on_credit(const Event& event);
  void on_wake(const Event& event);
  void on_arrival(const Event& event);
  void warm_credits(Events events) const;
  void warm_wakes(Events events) const;
  void warm_queues(Events events, bool woken) const;
  void warm_arrivals(Events events) const;
  Hop route(SwitchId here, PortId input, const Packet& packet);
  const Candidate& choose(const Crossing& crossing, std::uint32_t first_channel);
  void serve(Output& output, SwitchId here);
  /// Sends from the first of `channels` that has room, from `next` on. Returns whether one had.
  bool serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next);
  void serve_classes(Output& output);
  void forward(Output& output, const Leaving& leaving, std::uint8_t channel);

  const Wiring& wiring_;
  const Routing& routing_;
  Engine& engine_;
  Links& links_;
  CongestionControl* control_;
  bool spreads_news_;
  /// Its state is far beyond any cache, so even a second look at each route pays.
  bool is_large_;
  std::optional<ClassArbiter> arbiter_;
  RoutePolicy policy_;
  EventKind wake_{};
  std::vector<Exit> exits_;  // by NIC
  std::vector<Random> random_;
  FairQueues queues_;
  mutable Candidates candidates_;
  std::int64_t crossings_ = 0;
};

}  // namespace fabrisim
