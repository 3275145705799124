#pragma once

#include <set>

#include "mpi_replay/scenario/idle_variables.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {

/// Runs simulations as the options ask.
class Session : public Pinned {
 public:
  explicit Session(const Arguments& arguments);

  [[nodiscard]] const Execution& execution() const { return execution_; }
  /// Call it after the last run.
  void warn_of_idle_variables(const System& system) const;
  /// Of all runs so far.
  [[nodiscard]] std::vector<std::string> approximations() const {
    return {approximations_.begin(), approximations_.end()};
  }

 private:
  Execution execution_;
  IdleVariables idle_;
  std::set<std::string> approximations_;
};

}  // namespace fabrisim
