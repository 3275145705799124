#pragma once

#include "mpi_replay/scenario/result.hpp"
#include "tools/report/report.hpp"

namespace fabrisim {

/// Adds the result's traced message to a run's report: the field `message_trace`, and a table of its steps.
void add_message_trace(Report& report, const Result& result);

}  // namespace fabrisim
