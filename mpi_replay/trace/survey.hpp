#pragma once

#include "mpi_replay/trace/prepared_trace.hpp"

namespace fabrisim {

/// Goes over a whole trace once it is written: counts its traffic, pools collectives' sizes, checks that ranks agree
/// on their collectives, and settles each Doubt by comparing sends with receives.
void survey(WorkloadInfo& info, OperationStore& store);

}  // namespace fabrisim
