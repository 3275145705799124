#pragma once

#include <string>

#include "mpi_replay/replay/interpreter.hpp"

namespace fabrisim {

/// Names the waiting ranks with their calls, peers and tags, and a cycle among them.
Deadlock diagnose_deadlock(const WorkloadInfo& workload, const std::vector<BlockedRank>& blocked,
                           const CommunicationLibrary& library);

/// "20,000 B from rank 0 to rank 1, tag 77".
std::string describe_message(const Unfinished& message);
/// Puts them in an order that does not depend on the engine.
void sort_by_key(std::vector<Unfinished>& messages);

}  // namespace fabrisim
