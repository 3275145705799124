#include "tools/api/run.hpp"
#include "mpi_replay/scenario/fidelity.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {

Result run(const Scenario& scenario, const Execution& execution) {
  Scenario chosen = scenario;
  if (scenario.machine.model() == NetworkModel::hybrid && (execution.traced_message || execution.traced_ranks > 0)) {
    // Both show each call and packet, which the hybrid model may leave out. The result names its model.
    chosen.machine.use_model(NetworkModel::packet);
  }
  PlacedScenario placed = place(chosen);
  warn_of_settings(scenario, *placed.system, execution);
  Result result = simulate(std::move(placed), execution);
  for (const std::string& warning : warnings_of(result)) execution.warn(warning);
  IdleVariables idle;
  idle.observe(result);
  for (const std::string& warning : idle.warnings(*result.placed->system)) execution.warn(warning);
  return result;
}

}  // namespace fabrisim
