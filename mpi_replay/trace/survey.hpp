#pragma once

#include "mpi_replay/trace/prepared_trace.hpp"

namespace fabrisim {

/// The last pass over a trace, once all ranks are translated. It does what needs more than one rank's records: it
/// counts the traffic, gathers the sizes of pooled collectives, checks that members agree on their collectives, and
/// decides each Ambiguity by comparing sends with receives.
void survey(WorkloadInfo& info, OperationStore& store);

}  // namespace fabrisim
