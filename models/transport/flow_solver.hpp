#pragma once

#include "models/transport/flow_wire.hpp"
#include "sim/engine/engine.hpp"

#include <string>

namespace fabrisim {

/// The program `fabrisim-flow`, as a child process. SimGrid allows one simulation in a process, and its library exports
/// MPI's symbols, so it stays out of ours.
class FlowSolver : public Pinned {
 public:
  FlowSolver(std::string program, const flow_wire::Numbers& bandwidths);
  FlowSolver(const FlowSolver&) = delete;
  FlowSolver(FlowSolver&&) = delete;
  FlowSolver& operator=(const FlowSolver&) = delete;
  FlowSolver& operator=(FlowSolver&&) = delete;
  ~FlowSolver() override;

  flow_wire::Numbers ask(const flow_wire::Numbers& request);

 private:
  int child_ = 0;
  std::FILE* requests_ = nullptr;
  std::FILE* answers_ = nullptr;
};

}  // namespace fabrisim
