#pragma once

#include "models/fabric/endpoint_control.hpp"
#include "models/fabric/fair_queues.hpp"
#include "models/fabric/flow_control.hpp"
#include "models/fabric/route_policy.hpp"

namespace fabrisim {

/// Every switch of the machine. One model serves all topologies.
///
/// It is lossless, with virtual cut-through (Kermani and Kleinrock, 1979), virtual channels (Dally, 1992), credit-based
/// flow control, and a finite buffer for each input and channel. A packet is routed as its head arrives. It then waits
/// at its output, still taking room in its input's buffer; there the channels take turns, and within a channel the
/// inputs. With PFC or trimming in place of credits, a channel serves its packets in the order of their arrival.
/// Control packets have channels of their own, and go first.
///
/// Limits: it moves packets, not flits. The crossbar is never the bottleneck and there is no head-of-line blocking, so
/// a blocked packet holds up others only by filling their buffer. Nothing is dropped without a trace.
class Switches : public Pinned {
 public:
  Switches(const Context& context, Links& links, EndpointControl* control, const Sharing& sharing, Trains& trains,
           std::uint64_t seed);

  /// How often a packet of the main job reached a switch.
  [[nodiscard]] std::int64_t crossings() const { return crossings_; }
  [[nodiscard]] std::int64_t trimmed() const { return trimmed_; }
  /// Nothing unless the fabric has PFC.
  [[nodiscard]] const std::optional<PriorityFlowControl>& pauses() const { return pauses_; }

  /// For a packet that a switch takes in itself: frees its room in the input's buffer.
  void consume(const Event& arrival);
  /// For one that a switch makes itself, after it has consumed another. The next switch must consume it too.
  void originate(SwitchId here, PortId port, const Packet& packet);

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
    /// As in Buffered.
    bool is_detached = false;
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
  /// Has the packet wait for its output, and sees to it that the output is served.
  Buffered& enqueue(const Packet& packet, PortId input, const Hop& hop);
  void wake_or_serve(Output& output, SwitchId here);
  /// In place of `enqueue`, on a fabric without credits: it may pause the input, or trim the packet.
  void enqueue_without_credits(const Event& arrival, const Hop& hop);
  /// For a packet that leaves a queue: it may mark the packet, or end a pause.
  void apply_policies(const Output& output, const VirtualChannel& channel, Buffered& item);
  /// Transmits a packet, and returns its credit to the sender that it came from.
  void forward(Output& output, const Leaving& leaving, std::uint8_t channel);
  /// What follows a transmission. The packet's tail will be `gone` at that time.
  void see_off(Output& output, const Leaving& leaving, Packet& sent, Time gone);
  /// Forwards a packet that has met trains, after the wait that their packets would have caused it.
  void slip(const Event& arrival, const Hop& hop);
  /// Returns whether a packet may have been waiting for this credit.
  bool accept_credit(const Event& event);

  /// Of the packet's traffic class, or of control packets.
  [[nodiscard]] std::uint32_t first_channel_of(const Packet& packet) const {
    if (packet.transport().is_control()) return links_.first_control_channel();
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
  bool serve_data(Output& output);
  bool serve_classes(Output& output);

  const Wiring& wiring_;
  const Routing& routing_;
  Engine& engine_;
  const Observers& observers_;
  Links& links_;
  Trains& trains_;
  EndpointControl* control_;
  /// The critical path names links, so each packet remembers where it waited longest.
  bool tracks_waits_;
  std::optional<ClassArbiter> arbiter_;
  std::optional<PriorityFlowControl> pauses_;
  std::optional<Marker> marker_;
  /// The most data that waits in a channel, with trimming; else 0.
  Bytes queue_limit_;
  /// A bit for each channel of control packets.
  std::uint32_t control_channels_;
  RoutePolicy policy_;
  LinkEvents events_;
  std::vector<Exit> exits_;  // by NIC
  std::vector<Random> random_;
  FairQueues queues_;
  Candidates candidates_;
  std::int64_t crossings_ = 0;
  std::int64_t trimmed_ = 0;
};

}  // namespace fabrisim
