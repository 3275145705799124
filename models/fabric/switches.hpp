#pragma once

#include "models/fabric/congestion_control.hpp"
#include "models/fabric/fair_queues.hpp"
#include "models/fabric/links.hpp"
#include "models/fabric/route_policy.hpp"
#include "sim/engine/branchless.hpp"

namespace fabrisim {

/// Every switch of the machine: virtual cut-through, lossless, with a finite buffer for each input and channel.
/// A packet is routed as its head arrives, and then waits at its output, where channels and inputs take turns.
/// The crossbar is never the bottleneck, and a blocked packet holds up others only by filling their buffer.
class Switches : public Pinned {
 public:
  Switches(const Context& context, Links& links, CongestionControl* control, const Sharing& sharing,
           std::uint64_t seed);

  /// By the main job's packets.
  [[nodiscard]] std::int64_t crossings() const { return crossings_; }

 private:
  struct alignas(8) Exit {
    SwitchId owner;
    PortId port;
  };
  struct Hop {
    PortId port;
    std::uint32_t route;
    std::uint8_t channel;
  };
  struct Arrival {
    const Event* event;
    Hop hop;
  };
  using Routed = Piles<Arrival, 1>;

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
  // The same for batches. Each step is taken for all events, and starts to fetch what the next one needs.
  void on_credits(Events batch);
  void on_wakes(Events batch);
  void on_arrivals(Events batch);
  void route_all(Events batch, Routed& routed);
  void serve_all(Events events);
  void warm_queues(Events events) const;

  [[nodiscard]] std::uint32_t first_channel_of(const Packet& packet) const {
    return arbiter_ && packet.foreign ? links_.channels_in_class() : 0;
  }
  Crossing crossing_of(const Event& arrival);
  [[nodiscard]] Hop hop_by(const Event& arrival, const Candidate& way) const;
  Hop route(const Event& arrival);
  [[nodiscard]] const Candidate& best_of(const Crossing& crossing, const Candidates& candidates) const;
  const Candidate& choose(const Crossing& crossing);
  /// Counts a packet as its output's load. Returns whether it can leave at once.
  bool book(const Event& arrival, const Hop& hop);
  void pass_through(const Event& arrival, const Hop& hop);
  void enqueue(const Event& arrival, const Hop& hop);
  void serve(Output& output, SwitchId here);
  /// Sends from the first of `channels` that has room, from `next` on. Returns whether one had.
  bool serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next);
  void serve_classes(Output& output);
  void forward(Output& output, const Leaving& leaving, std::uint8_t channel);

  const Wiring& wiring_;
  const Routing& routing_;
  Engine& engine_;
  const Observers& observers_;
  Links& links_;
  CongestionControl* control_;
  bool spreads_news_;
  /// The critical path names links, so each packet remembers where it waited longest.
  bool tracks_waits_;
  /// Its state is far beyond any cache, so even a second look at each queue pays.
  bool is_large_;
  std::optional<ClassArbiter> arbiter_;
  RoutePolicy policy_;
  EventKind wake_{};
  std::vector<Exit> exits_;  // by NIC
  std::vector<Random> random_;
  FairQueues queues_;
  Candidates candidates_;
  std::array<Candidates, most_in_batch> candidates_in_batch_;
  std::int64_t crossings_ = 0;
};

}  // namespace fabrisim
