#pragma once

#include "mpi_replay/scenario/simulate.hpp"
#include "tools/report/sheet.hpp"

namespace fabrisim {

/// The groups of a stored run. The result must be a detailed one.
std::vector<Sheet> run_sheets(const Scenario& scenario, const Result& result);

}  // namespace fabrisim
