#include "tools/calibration/prediction.hpp"

#include "models/topology/torus_partition.hpp"
#include "sim/error.hpp"
#include "tools/studies/bench/benchmark_loops.hpp"
#include "tools/studies/bench/latency.hpp"

namespace fabrisim {
namespace {

/// For one group.
BenchmarkLoop loop_of(const Reading& reading, const Library& library, Predictor::Effort effort) {
  const auto& [curve, bytes, seconds] = reading;
  const std::uint32_t ranks = curve->group_size();
  if (curve->pattern == Pattern::collective) {
    // The tools reduce floats.
    const Bytes block =
        curve->collective >= Collective::reduce_scatter ? std::max(curve->whole(bytes) / ranks, Bytes(4)) : bytes;
    if (curve->is_of_ccl) return queued_loop({curve->collective, block});
    // The ranks leave a barrier in another order when a call came before it.
    const bool repeats = curve->follows_calls && effort == Predictor::Effort::full;
    return collective_loop({curve->collective, block, 4, curve->times_barrier},
                           repeats || !library.connection_time.zero() ? 1 : 0, repeats ? 2 : 1);
  }
  if (curve->is_stream()) {
    // Large messages warm up no better than small ones.
    return stream_loop({.bytes = bytes,
                        .pairs = ranks / 2,
                        .window = curve->window,
                        .both_ways = curve->pattern == Pattern::two_way_stream,
                        .warm_up_bytes = std::min(bytes, kibibytes(64)),
                        .warm_up_messages = curve->window,
                        .answer = curve->answer},
                       bytes > kibibytes(64) ? 1 : 2);
  }
  if (curve->pattern == Pattern::ping_pong)
    return ping_pong_loop(bytes, effort == Predictor::Effort::full ? curve->round_trips : 1, ranks / 2);
  if (curve->pattern == Pattern::ping_ping) return ping_ping_loop(bytes, ranks / 2, curve->send_blocks);
  return ring_loop(bytes, ranks, curve->pattern == Pattern::exchange);
}

Placement slots_in(const Placement& job, const Curve& curve) {
  Placement slots;
  for (const std::uint32_t place : curve.places) slots.push_back(job[place]);
  return slots;
}

/// The first core at that distance from core 0, or else core 1.
std::uint16_t core_apart(const NodeSpec& node, CoreDistance distance) {
  for (std::uint32_t core = 1; core < node.cores; ++core) {
    if (node.distance(0, core) == distance) return static_cast<std::uint16_t>(core);
  }
  return node.cores > 1 ? 1 : 0;
}

/// The second of two nodes whose distance is known, but not their names.
std::optional<NodeId> node_apart(const Machine& machine, const Curve& curve) {
  if (curve.switches) return pair_apart(machine, *curve.switches).second;
  if (!curve.crosses_groups || !curve.allocation.empty()) return std::nullopt;
  const Wiring& wiring = machine.wiring();
  if (*curve.crosses_groups) return wiring.nodes() - 1;
  NodeId node = 1;
  while (node + 1 < wiring.nodes() && wiring.switch_of(wiring.first_nic(node)) == wiring.switch_of(0)) ++node;
  return node;
}

/// A dragonfly's scheduler takes whichever nodes are free. Tidy tables have their own list of allocations.
std::string allocation_of(const Curve& curve, const Machine& machine) {
  if (!curve.allocation.empty()) return curve.allocation;
  return machine.topology->family() == "dragonfly" && curve.nodes > 2 && !curve.follows_calls ? "random" : "first";
}

}  // namespace

std::vector<Reading> readings_of(const std::vector<Curve>& curves) {
  std::vector<Reading> readings;
  for (const Curve& curve : curves) {
    for (const auto& [bytes, seconds] : curve.points) readings.push_back({&curve, bytes, seconds});
  }
  return readings;
}

Predictor::Predictor(MachineConfig machine, std::uint64_t seed, Effort effort)
    : machine_(std::move(machine)), seed_(seed), effort_(effort) {
  if (effort == Effort::quick) machine_.use_model(NetworkModel::analytic);
}

std::shared_ptr<const System> Predictor::system_with(const std::vector<std::string>& settings) {
  std::shared_ptr<const System>& system = systems_[settings];
  if (system) return system;
  MachineConfig machine = machine_;
  for (const std::string& setting : settings) machine.assign(setting, "its row");
  return system = machine.resolve();
}

void Predictor::prepare(const Curve& curve) {
  const auto [found, is_new] = prepared_.try_emplace(&curve);
  if (!is_new) return;
  Prepared& prepared = found->second;
  try {
    prepared.system = system_with(curve.settings);
    if (curve.group_size() < 2 && curve.pattern != Pattern::collective) throw InputError("it needs two ranks");
    const std::uint32_t last = *std::max_element(curve.places.begin(), curve.places.end());
    const std::uint32_t nodes = last / curve.ranks_per_node + 1;
    if (const auto second = nodes == 2 ? node_apart(prepared.system->machine, curve) : std::nullopt) {
      prepared.placement = slots_in(place_pair(*prepared.system, {0, *second}, curve.ranks_per_node), curve);
      return;
    }
    if (const std::string shape = partition_for_job(prepared.system->settings, nodes); !shape.empty())
      prepared.system = MachineConfig(prepared.system->config).assign("topology.partition=" + shape).resolve();
    const System& system = *prepared.system;
    WorkloadInfo job;
    job.ranks = std::clamp(curve.ranks + curve.waiting, last + 1, nodes * curve.ranks_per_node);
    const JobChoice choice{curve.ranks_per_node, "block", allocation_of(curve, system.machine), seed_,
                           system.library.nics};
    prepared.placement = slots_in(place_job(system.machine, job, choice).placement, curve);
    if (!curve.distance) return;
    prepared.placement[0].core = 0;
    prepared.placement[1].core = core_apart(system.machine.node, *curve.distance);
  } catch (const InputError& error) {
    throw InputError("{}: {}: {}", curve.file, curve.name, error.what());
  }
}

Prediction Predictor::predict(const Reading& reading, const Execution& execution) const {
  const Curve& curve = *reading.curve;
  const Prepared& prepared = prepared_.at(&curve);
  const System& system = *prepared.system;
  const BenchmarkLoop loop = in_groups(loop_of(reading, system.library, effort_), curve.group_size(), curve.groups);
  const Scenario scenario{.machine = system.config,
                          .workload = make_program(curve.name, curve.ranks, loop.program, loop.communicators),
                          .layout = {.slots = prepared.placement},
                          .buffers = curve.on_gpus ? Buffers::gpu : Buffers::unstated,
                          .seed = seed_};
  const Result result = simulate(scenario, execution);

  // Point-to-point tools time the senders, and a stream until its slowest has ended.
  const std::uint32_t size = curve.group_size();
  const std::uint32_t timed = curve.is_stream() || curve.pattern == Pattern::ping_pong ? size / 2 : size;
  double mean_s = 0;
  double most_s = 0;
  for (std::size_t group = 0; group < curve.groups; ++group) {
    for (const RankTimes& rank : std::span(result.ranks).subspan(group * size, timed)) {
      const double own_s = to_seconds(loop.time_of(rank));
      mean_s += own_s / (timed * curve.groups);
      most_s = std::max(most_s, own_s);
    }
  }
  const double seconds = curve.is_stream() || curve.of_slowest ? most_s : mean_s;
  return {std::max(seconds / static_cast<double>(loop.rounds) / loop.parts, 1e-12), result.total_messages()};
}

std::vector<Prediction> Predictor::predict_all(const std::vector<Reading>& readings, const Execution& execution) {
  for (const Reading& reading : readings) prepare(*reading.curve);
  return hand_out(readings.size(), execution,
                  [&](std::size_t index, const Execution& own) { return predict(readings[index], own); });
}

std::vector<CheckedCurve> check_curves(const MachineConfig& machine, const std::vector<Curve>& curves,
                                       std::uint64_t seed, const Execution& execution) {
  const std::vector<Reading> readings = readings_of(curves);
  const std::vector<Prediction> predicted =
      Predictor(machine, seed, Predictor::Effort::full).predict_all(readings, execution);
  std::vector<CheckedCurve> checked;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto& [curve, bytes, measured_s] = readings[i];
    if (i == 0 || curve != readings[i - 1].curve)
      checked.push_back({curve->file,
                         curve->name,
                         curve->nodes,
                         curve->ranks_per_node,
                         curve->is_stream(),
                         {},
                         curve->on_gpus,
                         curve->pattern == Pattern::collective});
    checked.back().points.push_back(
        {bytes, curve->reported(bytes, measured_s), curve->reported(bytes, predicted[i].seconds)});
  }
  return checked;
}

}  // namespace fabrisim
