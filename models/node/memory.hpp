#pragma once

#include <vector>

#include "models/context.hpp"
#include "sim/engine/callback.hpp"

namespace fabrisim {

/// Every node's memory, or one NUMA domain of each. Copies in progress share its bandwidth equally, and none is faster
/// than one core.
class Memory : public Pinned {
 public:
  Memory(const Context& context, Bandwidth bandwidth);

  /// `done` is called from a later event.
  void copy(NodeId node, Bytes bytes, Callback done);

 private:
  struct Copy {
    /// The node's `progress` at which it ends.
    double end;
    std::uint32_t number;
    Callback done;
    bool operator<(const Copy& other) const { return end != other.end ? end > other.end : number > other.number; }
  };
  struct Node {
    std::vector<Copy> copies;  // a heap
    /// Bytes that a copy would have moved, had it run since the memory was last idle.
    double progress = 0;
    Time updated;
    /// Only the latest timer counts.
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
