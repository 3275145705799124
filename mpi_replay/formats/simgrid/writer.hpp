#pragma once

#include <filesystem>

#include "models/machine/machine.hpp"
#include "models/placement/slots.hpp"
#include "mpi_replay/trace/workload.hpp"

/// For `fabrisim export`: writes a workload and a machine in SimGrid's formats, so that SimGrid can replay the same
/// run.
namespace fabrisim::simgrid {

/// Writes `trace.txt`, which lists a file for each rank. Throws InputError for what the format cannot hold.
void write_trace(const Workload& workload, Rate flops, const std::filesystem::path& folder);

/// Writes `platform.xml` and `hosts.txt`: a host for each NIC that has ranks, and the deterministic routes among them.
void write_platform(const Machine& machine, const Placement& placement, const std::filesystem::path& folder);

}  // namespace fabrisim::simgrid
