#pragma once

#include "mpi_replay/trace/workload.hpp"
#include "protocols/repeats/loops.hpp"

namespace fabrisim {

/// An operation as the search for loops sees it.
LoopItem loop_item_of(const Operation& operation, RankId rank, const WorkloadInfo& workload);

}  // namespace fabrisim
