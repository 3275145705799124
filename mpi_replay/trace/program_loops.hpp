#pragma once

#include "mpi_replay/trace/workload.hpp"
#include "protocols/repeats/loops.hpp"

namespace fabrisim {

/// As in LoopItem.
bool joins_all(const Operation& operation, const WorkloadInfo& workload);

/// An operation as the search for loops sees it.
/// With `by_receiver`, for wildcards, its balance heeds neither sender nor tag.
LoopItem loop_item_of(const Operation& operation, RankId rank, const WorkloadInfo& workload, bool by_receiver);

}  // namespace fabrisim
