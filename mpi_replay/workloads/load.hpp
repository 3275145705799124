#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// A trace's file or folder, or a generator as `NAME:key=value,...`.
std::unique_ptr<Workload> load_workload(const std::string& text);

}  // namespace fabrisim
