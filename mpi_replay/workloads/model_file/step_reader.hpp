#pragma once

#include "mpi_replay/workloads/model_file/scope.hpp"

namespace fabrisim::model_file {

/// Reads the file's `steps` into the model, which has its groups and splits already.
void read_steps(const YamlTree& steps, Scope& scope, Model& model);

}  // namespace fabrisim::model_file
