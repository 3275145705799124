#pragma once

#include "mpi_replay/scenario/job.hpp"
#include "mpi_replay/scenario/simulate.hpp"
#include "tools/report/report.hpp"

namespace fabrisim {

Report report_run(const Scenario& scenario, const Job& job, const Result& result);

/// "name (shape, routing, library)".
std::string system_line(const Machine& machine, const Library& library);

}  // namespace fabrisim
