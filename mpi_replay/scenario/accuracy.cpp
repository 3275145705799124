#include "mpi_replay/scenario/accuracy.hpp"

#include "mpi_replay/scenario/placed_scenario.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

// By how much each end of a range moves out. These are assumed: nothing was measured there.
constexpr double for_another_machine = 1.3;
constexpr double for_unmeasured_gpus = 1.5;
constexpr double for_unmeasured_collectives = 1.5;
constexpr double for_far_fuller_nodes = 1.3;
constexpr double for_far_more_nodes = 1.15;
constexpr double for_other_traffic = 1.5;
constexpr double for_modelled_compute = 1.1;
/// The errors are those of jobs that were about so many times larger than the fitted ones.
constexpr std::size_t reach = 2;

/// The measurements had many settings of their libraries, but one hardware.
bool has_changed_hardware(const System& system) {
  const auto is_of_hardware = [](const auto& entry) {
    const std::string& key = entry.first;
    return !is_one_of(key.substr(0, key.find('.')), "mpi ccl cost power accuracy name") && key != "topology.partition";
  };
  return std::ranges::any_of(system.config.overrides(), [&](const Settings::Values& values) {
    return std::ranges::any_of(values, is_of_hardware);
  });
}

}  // namespace

bool is_the_measured_one(const System& system) {
  const auto& accuracy = system.machine.accuracy;
  const auto& values = system.settings.values();
  if (system.library.ccl && values.contains("ccl.accuracy.of")) return accuracy && accuracy->of == system.machine.name;
  return accuracy && accuracy->of == system.machine.name && system.config.library_name().empty() &&
         values.at("mpi.library").source <= values.at("accuracy.of").source;
}

std::optional<Range<double>> range_factors(const System& system, const JobKind& job) {
  const std::optional<Accuracy>& accuracy = system.machine.accuracy;
  if (!accuracy || !has_packets(system.machine.model)) return std::nullopt;
  double wider = job.is_busy ? for_other_traffic : 1;
  // Without measurements the range is wide already.
  if (accuracy->nodes > 0) {
    const bool is_far_fuller = accuracy->ranks_per_node > 0 && job.ranks_per_node > reach * accuracy->ranks_per_node;
    wider *= (is_the_measured_one(system) && !has_changed_hardware(system) ? 1 : for_another_machine) *
             (job.on_gpus && !accuracy->on_gpus ? for_unmeasured_gpus : 1) *
             (job.has_collectives && !accuracy->of_collectives ? for_unmeasured_collectives : 1) *
             (is_far_fuller ? for_far_fuller_nodes : 1) *
             (job.nodes > reach * accuracy->nodes ? for_far_more_nodes : 1);
  }
  return Range<double>{accuracy->low / wider, accuracy->high * wider};
}

std::optional<Range<Time>> range_of(const Result& result) {
  const PlacedScenario& placed = *result.placed;
  const bool on_gpus = placed.scenario.buffers == Buffers::gpu || placed.workload().info().needs_gpus;
  // A few collectives around a program's own messages do not count.
  const bool has_collectives = 9 * result.total_messages() > 10 * result.p2p.messages;
  const auto factors = range_factors(*placed.system, {placed.job.nodes.size(), placed.job.ranks_per_node,
                                                      has_collectives, on_gpus, placed.others.any()});
  if (!factors) return std::nullopt;
  const Time fixed = result.last.path.spent(Cause::compute) + result.last.path.spent(Cause::recorded);
  const double computed = as_training(placed.workload()) != nullptr ? for_modelled_compute : 1;
  const auto scaled = [&](double own, double others) {
    return from_seconds(to_seconds(fixed) * own + to_seconds(result.time - fixed) * others);
  };
  return Range<Time>{scaled(1 / computed, factors->least), scaled(computed, factors->most)};
}

}  // namespace fabrisim
