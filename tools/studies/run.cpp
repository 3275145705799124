#include "tools/api/run.hpp"
#include "mpi_replay/scenario/fidelity.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {

Result run(const Scenario& scenario, const Execution& execution) {
  PlacedScenario placed = place(scenario);
  warn_of_settings(scenario, *placed.system, execution);
  Result result = simulate(std::move(placed), execution);
  for (const std::string& warning : warnings_of(result)) execution.warn(warning);
  IdleVariables idle;
  idle.observe(result);
  for (const std::string& warning : idle.warnings(*result.placed->system)) execution.warn(warning);
  return result;
}

}  // namespace fabrisim
