#pragma once

#include <memory>
#include <string>

#include "models/transport/flow_wire.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

/// The program `fabrisim-flow`, as a child process. SimGrid allows one simulation in a process, and its library exports
/// MPI's symbols, so it stays out of ours.
class FlowSolver : public Pinned {
 public:
  FlowSolver(const std::string& program, const flow_wire::Numbers& bandwidths);
  FlowSolver(const FlowSolver&) = delete;
  FlowSolver(FlowSolver&&) = delete;
  FlowSolver& operator=(const FlowSolver&) = delete;
  FlowSolver& operator=(FlowSolver&&) = delete;
  ~FlowSolver() override;

  /// Sends a request, and waits for its answer.
  flow_wire::Numbers ask(const flow_wire::Numbers& request);

 private:
  struct Process;
  std::unique_ptr<Process> process_;
};

}  // namespace fabrisim
