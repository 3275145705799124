#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// Only a phase of a trace, or a span of its time; see `is_phase_or_span`. A message, a collective or a lock that
/// crosses an edge of the cut is left out on all its ranks, and counted among the approximations. So the part cannot
/// deadlock unless the whole does.
std::unique_ptr<Workload> cut_trace(std::unique_ptr<Workload> trace, const std::string& region);

}  // namespace fabrisim
