#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// So many jobs of one workload as a single one: copy after copy, each with communicators of its own. The original
/// must outlive it.
std::unique_ptr<Workload> copies_of(const Workload& original, std::uint32_t copies);

}  // namespace fabrisim
