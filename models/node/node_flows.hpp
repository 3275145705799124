#pragma once

#include <array>
#include <vector>

#include "models/context.hpp"
#include "sim/engine/callback.hpp"

namespace fabrisim {

/// The copies and DMA transfers under way in every node. They share the bandwidth of the resources on their way max-min
/// fairly. Those that take the same way advance at one rate, so one counter serves them all, like the virtual time of
/// fair queueing, and one timer serves a node.
class NodeFlows : public Pinned {
 public:
  /// An index into the bandwidths, which are the same in every node.
  using Resource = std::uint16_t;
  static constexpr Resource unlimited = 0;

  struct Way {
    /// Of one flow.
    Bandwidth most;
    std::array<Resource, 3> resources{};
    bool operator==(const Way&) const = default;
  };

  explicit NodeFlows(const Context& context);

  /// Before the run. Adds so many alike, and returns the first.
  Resource add_resources(Bandwidth each, std::uint32_t count = 1);
  /// `done` is called from a later event.
  void start(NodeId node, const Way& way, Bytes bytes, Callback done);

 private:
  struct Flow {
    /// Its group's `progress` at which it ends.
    double end;
    /// Orders flows that end together.
    std::uint32_t number;
    Callback done;
    bool operator<(const Flow& other) const { return end != other.end ? end > other.end : number > other.number; }
  };
  /// The flows that take one way.
  struct Group {
    Way way;
    std::vector<Flow> flows{};  // a heap, with the next to end on top
    /// Bytes that a flow would have moved, had it run since the group was last empty.
    double progress = 0;
    double bytes_per_s = 0;
    /// That of the flow on top, which spares a look at the heap.
    double next_end = 0;
  };
  struct Node {
    std::vector<Group> groups;
    Time updated;
    /// How many were set. An event cannot be cancelled, so all but the latest are ignored.
    std::uint32_t timers = 0;
    /// The group whose first flow that one is for.
    std::uint32_t next = 0;
  };

  void prefetch_timers(Events timers) const;
  void on_timer(const Event& event);
  void catch_up(Node& node) const;
  /// Gives each group in `active_` its rate, by progressive filling.
  void share();
  void set_timer(NodeId id);

  const Wiring& wiring_;
  Engine& engine_;
  EventKind timer_;
  std::vector<double> bytes_per_s_;
  PartitionArray<Node> nodes_;
  // For `share`.
  std::vector<Group*> active_;
  std::vector<double> left_;
  std::vector<double> flows_;
};

}  // namespace fabrisim
