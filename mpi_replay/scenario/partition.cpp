#include "mpi_replay/scenario/partition.hpp"
#include "mpi_replay/scenario/background.hpp"
#include "mpi_replay/workloads/training/training.hpp"

namespace fabrisim {

Partition::Partition(Context& its_context, const PlacedScenario& placed, const Library& library,
                     const Execution& execution, Leeway leeway)
    : context(its_context) {
  using enum Interpreter::AtEnd;
  const Scenario& scenario = placed.scenario;
  const OtherTraffic& others = placed.others;
  if (context.detailed()) details = std::make_unique<DetailObservers>(context);
  if (execution.traced_message)
    context.observers.add(tracer.emplace(context, *execution.traced_message, placed.placement()));
  network = make_network(context, scenario.seed, {others.any(), others.classes}, leeway.longest_train);
  if (placed.uses_storage()) storage = std::make_unique<Storage>(context, *network.transport, placed.system->storage);
  const auto add = [&](const RunningJob::Plan& plan) {
    jobs.push_back(std::make_unique<RunningJob>(context, *network.transport, storage.get(), plan));
  };
  const Interpreter::Variation variation{scenario.compute_scale, scenario.buffers == Buffers::gpu, scenario.jitter,
                                         scenario.seed, scenario.rank_compute_scales};
  // The profile tells which kind of parallelism a training step waits for.
  const bool profiles_calls = execution.profiles_calls || as_training(placed.workload()) != nullptr;
  add({library, placed.placement(), placed.workload(), variation, others.any() ? stop_the_engine : rest,
       execution.traced_ranks, leeway.skipping != Skipping::none, profiles_calls});
  for (const PlacedNeighbour& job : others.neighbours)
    add({placed.library(), job.placement, *job.workload, {job.compute_scale, job.buffers_on_gpu}, repeat});
  if (others.background_load > 0)
    background.emplace(context, network.fabric->nics(), background_load(placed), scenario.seed);
}

NetworkCounters Partition::counters() const {
  NetworkCounters own = network.transport->counters();
  if (details) details->count_into(own);
  return own;
}

}  // namespace fabrisim
