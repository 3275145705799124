#pragma once

#include "mpi_replay/trace/workload.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim::model_file {

/// The workload of a model file's text. `path` names its lines, and `name` the workload. `options` may give the ranks
/// and any of the file's parameters.
std::unique_ptr<Workload> load(const std::string& text, const std::string& path, const std::string& name,
                               Settings& options);

}  // namespace fabrisim::model_file
