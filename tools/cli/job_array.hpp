#pragma once

#include "tools/cli/command.hpp"

/// A study whose runs are kept under `--out`, and so can be spread over the tasks of a Slurm array.
namespace fabrisim {

/// Adds `--emit` and `--part`.
std::vector<Option> with_array_options(std::vector<Option> own);

struct ArrayPart {
  /// Where the runs are kept; empty without `--out`.
  std::filesystem::path cache;
  std::uint32_t first = 0;
  std::uint32_t stride = 1;
};
ArrayPart array_part_from(const Arguments& arguments);

/// A Slurm script whose tasks run this command again, each with its own `--part`.
Report emit_job_array(const std::string& name, const Arguments& arguments, const std::vector<Option>& own_options,
                      std::size_t points);

}  // namespace fabrisim
