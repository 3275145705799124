#pragma once

#include "protocols/mpi/environment/variables.hpp"

namespace fabrisim {

/// The environment that a batch script gives its MPI ranks.
struct JobScript {
  /// Something to tell the user about a variable, if the library reads it.
  struct Remark {
    std::string name;
    std::string place;
    std::string text;
  };

  /// As they stand when the first launcher starts, or at the end if there is none.
  std::vector<Assignment> exported;
  std::vector<Remark> remarks;
  std::vector<std::string> warnings;
};

/// Reads a shell script's exported variables without running any of it.
JobScript read_job_script(const std::string& path);

}  // namespace fabrisim
