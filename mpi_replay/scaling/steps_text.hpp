#pragma once

#include "mpi_replay/scaling/work_shares.hpp"

namespace fabrisim::scaling {

/// Writes the program's steps and loops into the model, each with the law of how often it runs.
void write_steps(ModelText& model, const std::vector<Nested>& program, const WorkShares& work);

}  // namespace fabrisim::scaling
