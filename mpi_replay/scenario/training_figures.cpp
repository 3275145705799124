#include "mpi_replay/scenario/training_figures.hpp"

#include "mpi_replay/workloads/training/blocks.hpp"
#include "mpi_replay/workloads/training/gpu_memory.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

/// The options that would shrink the larger part of the memory.
std::vector<std::string> ways_to_fit(const training::TrainingJob& job, const training::GpuMemory& memory) {
  std::vector<std::string> ways;
  if (memory.activations > memory.weights + memory.optimizer) {
    if (job.recompute == training::Recompute::none && !job.flash_attention) ways.emplace_back("recompute=selective");
    if (job.recompute != training::Recompute::full) ways.emplace_back("recompute=full");
    if (job.degrees.tensor > 1 && !job.sequence_parallel) ways.emplace_back("sequence_parallel=true");
    if (job.micro_batch > 1) ways.emplace_back("a smaller micro_batch");
    ways.emplace_back("a larger tensor");
    return ways;
  }
  if (job.degrees.data > 1 && job.sharding == training::Sharding::none) ways.emplace_back("sharding=optimizer");
  if (job.degrees.data > 1 && job.sharding != training::Sharding::full) ways.emplace_back("sharding=full");
  ways.emplace_back("a larger tensor or pipeline");
  return ways;
}

void require_gpus_for(const Workload& workload, const Placement& placement, const Machine& machine) {
  const auto* const own = as_training(workload);
  if (own == nullptr) return;
  const std::string& name = workload.info().name;
  if (machine.gpu.count == 0 || machine.gpu.flops.per_s == 0) {
    throw InputError(
        "{}: {} does not say how fast its GPUs compute; choose a machine such as dgx-h100, or --set gpu.count, "
        "gpu.teraflops, gpu.memory and gpu.memory_bandwidth",
        name, machine.name);
  }
  require_own_gpus(machine, workload.info(), placement);
  const training::GpuMemory memory = gpu_memory_of(own->job());
  if (memory.total() <= machine.gpu.memory) return;
  throw InputError(
      "the layout does not fit the GPUs' memory: it needs {} each, and those of {} have {}.\n{} needs {} for weights "
      "and gradients, {} for the optimiser, {} for activations and {} for the runtime. Try {}.",
      show(memory.total()), machine.name, show(machine.gpu.memory), name, show(memory.weights), show(memory.optimizer),
      show(memory.activations), show(memory.runtime), join(ways_to_fit(own->job(), memory), ", or "));
}

/// Summed over the ranks, in seconds.
double blocked_at(const Result& result, training::TrainingSite site) {
  double total_s = 0;
  for (const CallTime& row : result.calls) {
    if (row.kind == WaitKind::none && row.site == static_cast<SiteId>(site)) total_s += row.time_s();
  }
  return total_s;
}

}  // namespace

void require_trainable(const PlacedScenario& placed) {
  require_gpus_for(placed.workload(), placed.placement(), placed.machine());
  for (const PlacedNeighbour& job : placed.others.neighbours)
    require_gpus_for(*job.workload, job.placement, placed.machine());
}

Time time_without_communication(const PlacedScenario& placed) {
  const auto& own = *as_training(placed.workload());
  const training::Degrees& degrees = own.job().degrees;
  const std::vector<double>& own_scales = placed.scenario.rank_compute_scales;
  // A stage is as slow as its slowest rank.
  std::vector<double> scales(degrees.pipeline);
  for (RankId rank = 0; rank < degrees.ranks(); ++rank) {
    double& scale = scales[rank / degrees.ranks_a_stage()];
    scale = std::max(scale, placed.scenario.compute_scale * (rank < own_scales.size() ? own_scales[rank] : 1));
  }
  return from_seconds(to_seconds(own.step_without_communication(placed.machine().gpu, scales)) * own.job().steps);
}

double mfu_of(const PlacedScenario& placed, Time time) {
  const training::TrainingJob& job = as_training(placed.workload())->job();
  const double at_peak_s = model_flops(job) * job.steps / job.degrees.ranks() / placed.machine().gpu.flops.per_s;
  return time.zero() ? 0 : at_peak_s * placed.scenario.compute_scale / to_seconds(time);
}

TrainingTimes training_times_of(const Result& result) {
  const training::TrainingJob& job = as_training(result.placed->workload())->job();
  const training::Degrees& degrees = job.degrees;
  TrainingTimes times;
  times.compute = std::min(result.time, result.mean_over_ranks([](const RankTimes& rank) { return rank.compute; }));
  times.bubble = std::clamp(time_without_communication(*result.placed), times.compute, result.time) - times.compute;
  times.exposed = result.time - times.compute - times.bubble;

  // What holds up every pass also holds up those that fill and drain the pipeline. The first stage ends last, so only
  // its waiting for the data group makes the step longer.
  const double stretch = 1 + (degrees.pipeline - 1.0) / degrees.interleave / job.micro_batches();
  const std::array direct_s{blocked_at(result, training::TrainingSite::tensor) / degrees.ranks() * stretch,
                            blocked_at(result, training::TrainingSite::expert) / degrees.ranks() * stretch,
                            blocked_at(result, training::TrainingSite::first_stage_data) / degrees.ranks_a_stage()};
  const double sum_s = direct_s[0] + direct_s[1] + direct_s[2];
  // The pipeline has what is left. Where there is no pipeline or nothing left, the others share the whole.
  const bool leaves_rest = degrees.pipeline > 1 && sum_s <= to_seconds(times.exposed);
  const double factor = leaves_rest || sum_s == 0 ? 1 : to_seconds(times.exposed) / sum_s;
  Time rest = times.exposed;
  for (std::size_t kind = 0; kind < direct_s.size(); ++kind)
    rest -= times.exposed_by_kind.at(kind) = std::min(rest, from_seconds(direct_s.at(kind) * factor));
  if (leaves_rest) times.exposed_by_kind.back() = rest;
  return times;
}

}  // namespace fabrisim
