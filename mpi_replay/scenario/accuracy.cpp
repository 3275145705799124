#include "mpi_replay/scenario/accuracy.hpp"

#include "mpi_replay/scenario/placed_scenario.hpp"

namespace fabrisim {
namespace {

// By how much each end of a range moves out. These are assumed: nothing was measured there.
constexpr double for_another_machine = 1.3;
constexpr double for_unmeasured_gpus = 1.5;
constexpr double for_far_more_nodes = 1.15;
/// The errors are those of jobs that were about so many times larger than the fitted ones.
constexpr std::size_t nodes_reach = 2;

}  // namespace

bool is_the_measured_one(const System& system) {
  const auto& accuracy = system.machine.accuracy;
  const auto& values = system.settings.values();
  if (system.library.ccl && values.contains("ccl.accuracy.of")) return accuracy && accuracy->of == system.machine.name;
  return accuracy && accuracy->of == system.machine.name && system.config.library_name().empty() &&
         values.at("mpi.library").source <= values.at("accuracy.of").source;
}

std::optional<Range<double>> range_factors(const System& system, std::size_t nodes, bool on_gpus) {
  const std::optional<Accuracy>& accuracy = system.machine.accuracy;
  if (!accuracy) return std::nullopt;
  double wider = 1;
  // Without measurements the range is wide already.
  if (accuracy->nodes > 0) {
    wider = (is_the_measured_one(system) ? 1 : for_another_machine) *
            (on_gpus && !accuracy->on_gpus ? for_unmeasured_gpus : 1) *
            (nodes > nodes_reach * accuracy->nodes ? for_far_more_nodes : 1);
  }
  return Range<double>{accuracy->low / wider, accuracy->high * wider};
}

std::optional<Range<Time>> range_of(const Result& result) {
  const PlacedScenario& placed = *result.placed;
  const bool on_gpus = placed.scenario.buffers == Buffers::gpu || placed.workload().info().needs_gpus;
  const auto factors = range_factors(*placed.system, placed.job.nodes.size(), on_gpus);
  if (!factors) return std::nullopt;
  const Time fixed = result.last.path.spent(Cause::compute) + result.last.path.spent(Cause::recorded);
  const auto scaled = [&](double factor) { return fixed + from_seconds(to_seconds(result.time - fixed) * factor); };
  return Range<Time>{scaled(factors->least), scaled(factors->most)};
}

}  // namespace fabrisim
