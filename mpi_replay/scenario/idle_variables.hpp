#pragma once

#include <set>

#include "mpi_replay/scenario/simulate.hpp"

namespace fabrisim {

/// Finds the variables that cannot have changed any of a command's runs.
class IdleVariables {
 public:
  void observe(const Result& result);
  [[nodiscard]] std::vector<std::string> warnings(const System& system) const;

 private:
  std::set<std::string_view> met_;
};

}  // namespace fabrisim
