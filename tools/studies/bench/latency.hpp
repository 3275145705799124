#pragma once

#include "mpi_replay/scenario/system.hpp"
#include "tools/api/benchmarks.hpp"

/// What the benchmarks between two nodes share.
namespace fabrisim {

/// So many ranks on the first node, then as many on the second.
Placement place_pair(const System& system, NodePair pair, std::uint32_t ranks_per_node);
Protocol most_used_protocol(const Result& result);

/// Resolves the machine for a benchmark between two nodes, and gives its scenario the plan's seed and buffers.
StudyResult begin_pair_study(const MachineConfig& machine, const PairPlan& plan, const Execution& execution);

}  // namespace fabrisim
