#pragma once

#include <set>

#include "mpi_replay/scenario/idle_variables.hpp"
#include "tools/api/study.hpp"

namespace fabrisim {

/// Resolves the scenario's machine, and warns of the settings that have no effect.
StudyResult begin_study(const Scenario& scenario, const Execution& execution);
/// The same for a study that places its own ranks or traffic.
StudyResult begin_study(const MachineConfig& machine, const Execution& execution);

/// Warns of the scenario's settings that have no effect on that system, and of what its network model leaves out.
void warn_of_settings(const Scenario& scenario, const System& system, const Execution& execution);

/// Notes what a study's runs have in common, where those are not trials.
class RunLog : public Pinned {
 public:
  explicit RunLog(const Execution& execution);

  /// To make the runs with.
  [[nodiscard]] const Execution& execution() const { return execution_; }
  /// Of all runs so far, each once.
  [[nodiscard]] std::vector<std::string> approximations() const {
    return {approximations_.begin(), approximations_.end()};
  }
  /// After the last run: gives the study its approximations, and warns of the variables that mattered in no run.
  void finish(StudyResult& study) const;

 private:
  Execution execution_;
  IdleVariables idle_;
  std::set<std::string> approximations_;
};

}  // namespace fabrisim
