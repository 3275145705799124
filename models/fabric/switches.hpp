#pragma once

#include "models/fabric/congestion_control.hpp"
#include "models/fabric/fair_queues.hpp"
#include "models/fabric/links.hpp"
#include "models/fabric/route_policy.hpp"

namespace fabrisim {

/// Every switch of the machine. One model serves all topologies.
///
/// It is lossless, with virtual cut-through (Kermani and Kleinrock, 1979), virtual channels (Dally, 1992), credit-based
/// flow control, and a finite buffer for each input and channel. A packet is routed as its head arrives. It then waits
/// at its output, still taking room in its input's buffer; there the channels take turns, and within a channel the
/// inputs.
///
/// Limits: it moves packets, not flits. The crossbar is never the bottleneck and there is no head-of-line blocking, so
/// a blocked packet holds up others only by filling their buffer. Buffers are not shared, and nothing is dropped.
class Switches : public Pinned {
 public:
  Switches(const Context& context, Links& links, CongestionControl* control, const Sharing& sharing, Trains& trains,
           std::uint64_t seed);

  /// How often a packet of the main job reached a switch.
  [[nodiscard]] std::int64_t crossings() const { return crossings_; }

 private:
  friend class FabricBatches;

  /// The switch that a NIC is cabled to, and the port there.
  struct alignas(8) Exit {
    SwitchId owner;
    PortId port;
  };
  /// A routing decision: the output, the packet's new routing state, and the virtual channel.
  struct Hop {
    PortId port;
    std::uint32_t route;
    std::uint8_t channel;
  };
  /// A packet that is about to be transmitted.
  struct Leaving {
    const Packet& packet;
    PortId input;
    /// When its head could first have left.
    Time ready;
    /// These replace the packet's.
    std::uint32_t route;
    std::uint32_t longest_wait;
  };

  /// A packet's head has reached a switch and spent the switch's latency.
  void on_arrival(const Event& event);
  /// Room has become free in the buffer at the far end of an output.
  void on_credit(const Event& event);
  /// An output has finished a packet while others wait.
  void on_wake(const Event& event);

  void open_queues(SwitchId here);

  // The steps of an arrival, in their order. They are in forwarding.hpp.
  /// Calls `routed(hop)` with the packet's next hop. Where the outputs' loads will decide among several `candidates`,
  /// it first asks `undecided()` whether the caller would rather call `best_of` later.
  template <class Routed, class Undecided>
  void route(const Event& arrival, Candidates& candidates, Routed routed, Undecided undecided);
  /// Counts a packet as its output's load. Returns whether it can leave at once.
  bool add_load(const Event& arrival, const Hop& hop);
  void pass_or_enqueue(const Event& arrival, const Hop& hop, bool passes);
  /// Transmits a packet, and returns its credit to the sender that it came from.
  void forward(Output& output, const Leaving& leaving, std::uint8_t channel);
  /// What follows a transmission. The packet's tail will be `gone` at that time.
  void see_off(Output& output, const Leaving& leaving, Packet& sent, Time gone);
  /// Forwards a packet that has met trains, after the wait that their packets would have caused it.
  void slip(const Event& arrival, const Hop& hop);
  /// Returns whether a packet may have been waiting for this credit.
  bool accept_credit(const Event& event);

  /// Of the packet's traffic class.
  [[nodiscard]] std::uint32_t first_channel_of(const Packet& packet) const {
    return arbiter_ && packet.cross_traffic ? links_.channels_in_class() : 0;
  }
  Crossing crossing_of(const Event& arrival);
  [[nodiscard]] Hop hop_by(const Event& arrival, const Candidate& way) const;
  [[nodiscard]] const Candidate& best_of(const Crossing& crossing, const Candidates& candidates) const;
  /// For a packet that keeps to its flow's path: the way that the flow took last, or a new one if it has paused.
  const Candidate& way_of_flow(const Crossing& crossing, Candidates& candidates);

  /// Output arbitration: sends the next waiting packet if the link is free and one has credits.
  void serve(Output& output, SwitchId here);
  /// Sends from the first of `channels` that has room, from `next` on. Returns whether one had.
  bool serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next);
  void serve_classes(Output& output);

  const Wiring& wiring_;
  const Routing& routing_;
  Engine& engine_;
  const Observers& observers_;
  Links& links_;
  Trains& trains_;
  CongestionControl* control_;
  /// The critical path names links, so each packet remembers where it waited longest.
  bool tracks_waits_;
  std::optional<ClassArbiter> arbiter_;
  RoutePolicy policy_;
  LinkEvents events_;
  std::vector<Exit> exits_;  // by NIC
  std::vector<Random> random_;
  FairQueues queues_;
  Candidates candidates_;
  std::int64_t crossings_ = 0;
};

}  // namespace fabrisim
