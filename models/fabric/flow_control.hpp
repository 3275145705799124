#pragma once

#include "models/fabric/links.hpp"

namespace fabrisim {

/// Priority flow control (IEEE 802.1Qbb) over a shared buffer with dynamic thresholds (Choudhury and Hahne, 1998). A
/// switch pauses an input that holds too large a share of what is still free, and lets it go on a little below that.
///
/// Limits: the headroom for what is still under way always suffices, and there is no watchdog.
class PriorityFlowControl {
 public:
  PriorityFlowControl(const Context& context, Links& links);

  /// A packet from `input` begins to wait in the switch `here`, or with negative bytes has stopped.
  void count(SwitchId here, PortId input, std::uint32_t channel, Bytes bytes);

  /// Of the pauses that have ended.
  [[nodiscard]] std::int64_t paused_ns() const { return paused_ns_; }
  /// The links between switches that are paused now, in order.
  [[nodiscard]] std::vector<PortId> paused_links() const;

 private:
  struct Ingress {
    Bytes held;
    std::optional<Time> paused_since;
  };

  const Context& context_;
  const FlowControlSpec& spec_;
  Links& links_;
  std::vector<Bytes> held_;   // by switch
  HashMap<Ingress> ingress_;  // by input and first channel of the priority
  std::int64_t paused_ns_ = 0;
};

/// Marks packets that leave a long queue, for explicit congestion notification.
class Marker {
 public:
  Marker(const Machine& machine, std::uint64_t seed) : machine_(machine), spec_(machine.marking.value()), seed_(seed) {}

  /// As a packet leaves `channel`.
  [[nodiscard]] bool marks(PortId port, const Output& output, const VirtualChannel& channel) const;

 private:
  const Machine& machine_;
  MarkingSpec spec_;
  std::uint64_t seed_;
};

}  // namespace fabrisim
