#pragma once

#include <vector>

#include "models/context.hpp"
#include "sim/engine/callback.hpp"

namespace fabrisim {

/// The memory of every node, or one NUMA domain of each, as a processor-sharing queue: copies in progress share its
/// bandwidth equally, and none is faster than one core (`node.copy_bandwidth`). All advance at one rate, so one counter
/// and one timer serve a node, like the virtual time of fair queueing.
///
/// Limits: a copy has no latency, and costs the same whether or not its data is in a cache.
class Memory : public Pinned {
 public:
  Memory(const Context& context, Bandwidth bandwidth);

  /// `done` is called from a later event.
  void copy(NodeId node, Bytes bytes, Callback done);

 private:
  struct Copy {
    /// The node's `progress` at which it ends.
    double end;
    /// Orders copies that end together.
    std::uint32_t number;
    Callback done;
    bool operator<(const Copy& other) const { return end != other.end ? end > other.end : number > other.number; }
  };
  struct Node {
    std::vector<Copy> copies;  // a heap, with the next to end on top
    /// Bytes that a copy would have moved, had it run since the memory was last idle.
    double progress = 0;
    Time updated;
    /// How many were set. An event cannot be cancelled, so all but the latest are ignored.
    std::uint32_t timers = 0;
  };

  void on_timer(const Event& event);
  [[nodiscard]] double bytes_per_s(const Node& node) const;
  void catch_up(Node& node) const;
  void set_timer(NodeId id);

  const Wiring& wiring_;
  Bandwidth of_core_;
  Bandwidth bandwidth_;
  Engine& engine_;
  EventKind timer_;
  PartitionArray<Node> nodes_;
};

}  // namespace fabrisim
