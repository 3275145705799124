#pragma once

#include "models/transport/flow_solver.hpp"
#include "models/transport/whole_messages.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/engine/heap_engine.hpp"

namespace fabrisim {

/// Messages as flows that share links max-min fairly, by SimGrid's solver. Each pair of NICs has one flow of ordered
/// messages and one of bulk data at a time. Sharing has no lookahead, so this needs the engine that has one clock.
class FlowTransport final : public WholeMessageTransport {
 public:
  /// The context's engine must be a HeapEngine.
  explicit FlowTransport(Context& its_context);

  void send(const Message& message, Callback departed) override;

 private:
  struct Flow {
    std::vector<PortId> route;
    Callback departed;
    Slot follower = no_slot;
  };

  [[nodiscard]] std::uint64_t lane_of(Slot slot) const;
  void on_send_turn(const Event& event);
  void start(Slot slot);
  /// Stops early, and returns true, where a flow ends.
  bool run_flows(std::optional<Time> until);
  void end(Slot slot);

  FlowSolver solver_;
  EventKind send_turn_;
  std::vector<Flow> flows_;  // by transit
  HashMap<Slot> last_of_lane_;
  flow_wire::Numbers request_{0};
  std::int64_t running_ = 0;
  Time solved_until_;
};

}  // namespace fabrisim
