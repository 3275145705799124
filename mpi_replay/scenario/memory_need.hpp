#pragma once

#include "mpi_replay/scenario/simulate.hpp"

namespace fabrisim {

/// About what one process needs for a run with one message a rank in flight. Programs that post more need more.
Bytes memory_need(const PlacedScenario& placed, const Execution& execution);

/// The least of the machine's memory, and of this process's limits on it.
Bytes usable_memory();

/// Throws InputError, with the estimate, for a run that cannot fit.
void require_memory(const PlacedScenario& placed, const Execution& execution);

}  // namespace fabrisim
