#pragma once

#include "tools/cli/command.hpp"

namespace fabrisim {

/// A Slurm script whose tasks run this sweep again, each with its own `--part`.
Report emit_job_array(const Arguments& arguments, const std::vector<Option>& sweep_options, std::size_t points);

}  // namespace fabrisim
