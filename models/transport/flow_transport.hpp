#pragma once

#include "models/transport/flow_solver.hpp"
#include "models/transport/whole_messages.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/engine/heap_engine.hpp"

namespace fabrisim {

/// The `flow` model: a message is a fluid flow along its deterministic route, and flows share links max-min fairly, by
/// SimGrid's solver (Casanova et al., 2014). Each pair of NICs has one flow of ordered messages and one of bulk data at
/// a time.
///
/// Limits: there are no buffers, so congestion does not spread, and no adaptive routing or congestion control. A new
/// flow changes other flows' rates at once, which leaves no lookahead, so the model runs on one thread with
/// `HeapEngine`.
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
  /// Lets the flows run until the engine's next event, if it has one. Stops early, and returns true, where a flow ends.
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
