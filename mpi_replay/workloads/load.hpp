#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// A trace's file or folder, or a generator as `NAME:key=value,...`. With a `region`, only that of an OTF2 trace.
std::unique_ptr<Workload> load_workload(const std::string& text, const std::string& region = "");

}  // namespace fabrisim
