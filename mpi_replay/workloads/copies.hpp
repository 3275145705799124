#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// Several independent copies of a workload as one job, to fill a machine with. Each copy has the next run of ranks,
/// and communicators of its own. The original must outlive the result.
std::unique_ptr<Workload> copies_of(const Workload& original, std::uint32_t copies);

}  // namespace fabrisim
