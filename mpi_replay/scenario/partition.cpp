#include "mpi_replay/scenario/partition.hpp"

namespace fabrisim {
namespace {

OfferedLoad background_load(const Wiring& wiring, const OtherTraffic& others) {
  std::vector<NicId> nics;
  for (const NodeId node : others.background_nodes) {
    for (std::uint32_t i = 0; i < wiring.nics_of(node); ++i) nics.push_back(wiring.first_nic(node) + i);
  }
  const auto any_other = [nics](NicId from, Random& random) {
    const NicId other = nics[random.below(static_cast<std::uint32_t>(nics.size() - 1))];
    return other == from ? nics.back() : other;
  };
  return {any_other, others.background_load, Time(), time_limit, nics, true};
}

}  // namespace

Partition::Partition(Context& its_context, const PlacedScenario& placed, const Library& library,
                     const Execution& execution, bool skips_repeats)
    : context(its_context) {
  using enum Interpreter::AtEnd;
  const Scenario& scenario = placed.scenario;
  const OtherTraffic& others = placed.others;
  if (context.detailed()) details = std::make_unique<DetailObservers>(context);
  if (execution.traced_message)
    context.observers.add(tracer.emplace(context, *execution.traced_message, placed.placement()));
  network = make_network(context, scenario.seed, {others.any(), others.classes});
  const auto add = [&](const RunningJob::Plan& plan) {
    jobs.push_back(std::make_unique<RunningJob>(context, *network.transport, plan));
  };
  const Interpreter::Variation variation{scenario.compute_scale, scenario.buffers == Buffers::gpu, scenario.jitter,
                                         scenario.seed};
  add({library, placed.placement(), placed.workload(), variation, others.any() ? stop_the_engine : rest,
       execution.traced_ranks, skips_repeats});
  for (const PlacedNeighbour& job : others.neighbours)
    add({placed.library(), job.placement, *job.workload, {job.compute_scale, job.buffers_on_gpu}, repeat});
  if (others.background_load > 0)
    background.emplace(context, network.fabric->nics(), background_load(context.wiring, others), scenario.seed);
}

NetworkCounters Partition::counters() const {
  NetworkCounters own = network.transport->counters();
  if (details) details->count_into(own);
  return own;
}

}  // namespace fabrisim
