#pragma once

#include "mpi_replay/scenario/machine_config.hpp"
#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// Whether a training job, which really calls NCCL, would get the machine's MPI without anyone having asked for that.
bool lacks_its_ccl(const Workload& workload, const MachineConfig& machine);

}  // namespace fabrisim
