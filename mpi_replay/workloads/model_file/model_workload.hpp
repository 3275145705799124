#pragma once

#include "mpi_replay/workloads/model_file/model.hpp"

namespace fabrisim::model_file {

/// Runs a model. A rank holds only its place in the steps, however many iterations there are.
std::unique_ptr<Workload> make_workload(std::unique_ptr<Model> model);

}  // namespace fabrisim::model_file
