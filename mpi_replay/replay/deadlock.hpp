#pragma once

#include <stdexcept>
#include <string>

#include "mpi_replay/replay/interpreter.hpp"

namespace fabrisim {

/// The simulated program can go no further.
class Deadlock : public std::runtime_error {
 public:
  Deadlock(const std::string& report, Bytes largest_waiting)
      : std::runtime_error(report), largest_waiting_(largest_waiting) {}

  /// The largest send that waits only because it is over the eager limit; 0 if there is none.
  [[nodiscard]] Bytes largest_waiting() const { return largest_waiting_; }

 private:
  Bytes largest_waiting_;
};

/// Names the waiting ranks with their calls, peers and tags, and a cycle among them.
Deadlock diagnose_deadlock(const WorkloadInfo& workload, const std::vector<BlockedRank>& blocked,
                           const CommunicationLibrary& library);

/// "20,000 B from rank 0 to rank 1, tag 77".
std::string describe_message(const Unfinished& message);
/// Puts them in an order that does not depend on the engine.
void sort_by_key(std::vector<Unfinished>& messages);

}  // namespace fabrisim
