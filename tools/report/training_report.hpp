#pragma once

#include "mpi_replay/scenario/result.hpp"
#include "tools/report/report.hpp"

namespace fabrisim {

/// For a run of the generator `train`: `mfu`, `exposed_s` and `training`. It adds nothing for another workload.
void add_training(Report& report, const Result& result);

// These read a run's data, which may be stored. They give nothing for another workload.
std::string training_text(const Json& run);
std::vector<std::string> training_verdict(const Json& run);

}  // namespace fabrisim
