#include "tools/studies/run_log.hpp"
#include "models/transport/network.hpp"

namespace fabrisim {

void warn_of_settings(const Scenario& scenario, const System& system, const Execution& execution) {
  for (const std::string& warning : unused_settings(scenario, system)) execution.warn(warning);
  for (const std::string& sentence : left_out_by_model(system.machine)) execution.warn(sentence);
}

StudyResult begin_study(const Scenario& scenario, const Execution& execution) {
  StudyResult study{scenario, scenario.machine.resolve()};
  warn_of_settings(scenario, *study.system, execution);
  return study;
}

StudyResult begin_study(const MachineConfig& machine, const Execution& execution) {
  StudyResult study = begin_study(Scenario{machine}, execution);
  const Settings::Values& values = study.system->settings.values();
  if (const auto placement = values.find("mpi.placement"); placement != values.end())
    execution.warn(placement->second.place + " has no effect, because this command places its own traffic");
  return study;
}

RunLog::RunLog(const Execution& execution) : execution_(execution) {
  execution_.observe = [this, outer = execution.observe](const Result& result) {
    idle_.observe(result);
    approximations_.insert(result.approximations.begin(), result.approximations.end());
    if (outer) outer(result);
  };
}

void RunLog::finish(StudyResult& study) const {
  study.approximations = approximations();
  for (const std::string& warning : idle_.warnings(*study.system)) execution_.warn(warning);
}

}  // namespace fabrisim
