#include "tools/studies/explain/sensitivity.hpp"

#include <boost/math/tools/toms748_solve.hpp>

#include "mpi_replay/scenario/training_figures.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {
namespace {

/// The job in a few vast nodes, whose cores are the real ones and whose memory and library cost nothing.
Scenario without_transfers(const Result& run) {
  constexpr Bandwidth unlimited{1e18};
  constexpr std::uint32_t cores = 65536;
  const Scenario& real = run.scenario();
  const Machine& machine = run.machine();
  Scenario ideal{.machine = MachineConfig(real.machine.data()),
                 .workload = real.workload,
                 .layout = {std::min(cores, real.workload->info().ranks)},
                 .seed = real.seed,
                 .compute_scale = real.compute_scale,
                 .jitter = real.jitter,
                 .allow_incomplete = real.allow_incomplete,
                 .rank_compute_scales = real.rank_compute_scales};
  MachineConfig& config = ideal.machine.use_machine("example-fat-tree").use_library("ideal");
  config.use_model(NetworkModel::analytic).set("node.cores", cores).set("node.flops", machine.node.flops);
  // The eager limit decides which sends wait for their receives.
  const Library& library = run.placed->library();
  config.set("mpi.eager_limit", std::max({library.remote.limits.eager, library.local.limits.eager, Bytes()}));
  config.set("links.latency", nanoseconds(1)).set("nic.message_rate", Rate{1e12});
  for (const char* const key : {"node.latency", "nic.latency", "switch.latency"}) config.set(key, Time());
  for (const char* const key : {"node.copy_bandwidth", "node.memory_bandwidth", "links.bandwidth"})
    config.set(key, unlimited);
  if (!real.workload->info().needs_gpus) return ideal;
  config.set("gpu.count", 1).set("gpu.copy_latency", Time()).set("gpu.trigger", Time());
  for (const char* const key : {"gpu.peer_bandwidth", "gpu.host_bandwidth", "gpu.reduction_bandwidth"})
    config.set(key, unlimited);
  config.set("gpu.launch", machine.gpu.launch)
      .set("gpu.queued_launch", machine.gpu.queued_launch)
      .set("gpu.synchronize", machine.gpu.synchronize);
  return ideal;
}

std::optional<Time> time_without_transfers(const Result& run, const Execution& execution) {
  if (as_training(*run.scenario().workload) != nullptr) return time_without_communication(*run.placed);
  const TrialResult ideal = run_trial(without_transfers(run), execution);
  if (ideal.is_done()) return ideal.time;
  execution.warn("without transfer times: " + ideal.why);
  return std::nullopt;
}

}  // namespace

std::optional<Efficiency> efficiency_of(const Result& run, const Execution& execution) {
  const Time most = useful_time(std::ranges::max(run.ranks, {}, useful_time));
  if (most.zero()) return std::nullopt;
  const std::optional<Time> ideal = time_without_transfers(run, execution);
  if (!ideal) return std::nullopt;
  const Time shortest = std::clamp(*ideal, most, std::max(most, run.time));
  return Efficiency{run.mean_over_ranks(useful_time).real() / most.real(), most.real() / shortest.real(),
                    std::min(1.0, shortest.real() / run.time.real())};
}

std::optional<Time> latency_tolerance_of(const Result& run, const Execution& execution) {
  if (run.placed->job.nodes.size() == 1) return std::nullopt;
  // Of the slow-down over 5%. Near enough counts as none, which ends the search.
  const auto excess = [&](double added_s) {
    Scenario slower = run.scenario();
    slower.machine.set("nic.latency", std::min(seconds(1), run.machine().nic.latency + from_seconds(added_s / 2)));
    const double own = (run_trial(slower, execution).required().time.real() / run.time.real() - 1) / 0.05 - 1;
    return std::abs(own) < 0.02 ? 0 : own;
  };
  // No message has more slack than the run is long. A smaller first bound keeps long chains within the limit of time.
  const double enough = std::min(1.1 * to_seconds(run.time), 1.0);
  double bound = std::min(enough, 0.01);
  double at_bound = excess(bound);
  if (at_bound < 0 && bound < enough) at_bound = excess(bound = enough);
  if (at_bound < 0) return std::nullopt;
  std::uintmax_t runs = 8;
  const auto [low, high] = boost::math::tools::toms748_solve(excess, 0.0, bound, -1.0, at_bound,
                                                             boost::math::tools::eps_tolerance<double>(6), runs);
  return from_seconds((low + high) / 2);
}

}  // namespace fabrisim
