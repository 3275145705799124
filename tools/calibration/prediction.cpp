#include "tools/calibration/prediction.hpp"

#include "models/topology/torus_partition.hpp"
#include "sim/error.hpp"
#include "tools/studies/bench/benchmark_loops.hpp"
#include "tools/studies/bench/latency.hpp"

namespace fabrisim {
namespace {

/// For one group.
BenchmarkLoop loop_of(const Reading& reading, const Library& library) {
  const auto& [curve, bytes, seconds] = reading;
  const std::uint32_t ranks = curve->group_size();
  if (curve->pattern == Pattern::collective) {
    // The tools reduce floats.
    const Bytes block =
        curve->collective >= Collective::reduce_scatter ? std::max(curve->whole(bytes) / ranks, Bytes(4)) : bytes;
    return collective_loop({curve->collective, block, 4, curve->times_barrier}, library.connection_time.zero() ? 0 : 1,
                           1);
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
  if (curve->pattern == Pattern::ping_pong) return ping_pong_loop(bytes, 1, ranks / 2);
  if (curve->pattern == Pattern::ping_ping) return ping_ping_loop(bytes, ranks / 2, curve->send_blocks);
  return ring_loop(bytes, ranks, curve->pattern == Pattern::exchange);
}

Placement slots_in(const Placement& job, const Curve& curve) {
  Placement slots;
  for (const std::uint32_t place : curve.places) slots.push_back(job[place]);
  return slots;
}

}  // namespace

std::vector<Reading> readings_of(const std::vector<Curve>& curves) {
  std::vector<Reading> readings;
  for (const Curve& curve : curves) {
    for (const auto& [bytes, seconds] : curve.points) readings.push_back({&curve, bytes, seconds});
  }
  return readings;
}

void Predictor::prepare(const Curve& curve) {
  const auto [found, is_new] = prepared_.try_emplace(&curve);
  if (!is_new) return;
  Prepared& prepared = found->second;
  prepared.system = system_;
  try {
    if (curve.group_size() < 2 && curve.pattern != Pattern::collective) throw InputError("it needs two ranks");
    const std::uint32_t last = *std::max_element(curve.places.begin(), curve.places.end());
    const std::uint32_t nodes = last / curve.ranks_per_node + 1;
    if (curve.switches && nodes == 2) {
      prepared.placement =
          slots_in(place_pair(*system_, pair_apart(system_->machine, *curve.switches), curve.ranks_per_node), curve);
      return;
    }
    if (const std::string shape = partition_for_job(system_->settings, nodes); !shape.empty())
      prepared.system = MachineConfig(system_->config).assign("topology.partition=" + shape).resolve();
    const System& system = *prepared.system;
    WorkloadInfo job;
    job.ranks = std::clamp(curve.ranks + curve.waiting, last + 1, nodes * curve.ranks_per_node);
    prepared.placement = slots_in(
        place_job(system.machine, job, {curve.ranks_per_node, "block", "first", seed_, system.library.nics}).placement,
        curve);
  } catch (const InputError& error) {
    throw InputError("{}: {}: {}", curve.file, curve.name, error.what());
  }
}

double Predictor::predict(const Reading& reading, const Execution& execution) const {
  const Curve& curve = *reading.curve;
  const Prepared& prepared = prepared_.at(&curve);
  const System& system = *prepared.system;
  const BenchmarkLoop loop = in_groups(loop_of(reading, system.library), curve.group_size(), curve.groups);
  const Scenario scenario{.machine = system.config,
                          .workload = make_program(curve.name, curve.ranks, loop.program, loop.communicators),
                          .layout = {.slots = prepared.placement},
                          .seed = seed_};
  const Result result = simulate(scenario, execution);

  // Point-to-point tools time the senders, and a stream until its slowest has ended. The others take the mean.
  const std::uint32_t size = curve.group_size();
  const std::uint32_t timed = curve.is_stream() || curve.pattern == Pattern::ping_pong ? size / 2 : size;
  double mean_s = 0;
  double most_s = 0;
  for (std::size_t group = 0; group < curve.groups; ++group) {
    for (const RankTimes& rank : std::span(result.ranks).subspan(group * size, timed)) {
      const double own_s = to_seconds(rank.marks.back() - loop.start_of(rank));
      mean_s += own_s / (timed * curve.groups);
      most_s = std::max(most_s, own_s);
    }
  }
  return std::max((curve.is_stream() ? most_s : mean_s) / static_cast<double>(loop.rounds) / loop.parts, 1e-12);
}

std::vector<CheckedCurve> check_curves(const MachineConfig& machine, const std::vector<Curve>& curves,
                                       std::uint64_t seed, const Execution& execution) {
  const std::vector<Reading> readings = readings_of(curves);
  Predictor predictor(machine, seed);
  for (const Reading& reading : readings) predictor.prepare(*reading.curve);
  const std::vector<double> predicted_s =
      hand_out(readings.size(), execution,
               [&](std::size_t index, const Execution& own) { return predictor.predict(readings[index], own); });
  std::vector<CheckedCurve> checked;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto& [curve, bytes, measured_s] = readings[i];
    if (i == 0 || curve != readings[i - 1].curve)
      checked.push_back({curve->file, curve->name, curve->nodes, curve->ranks_per_node, curve->is_stream()});
    checked.back().points.push_back(
        {bytes, curve->reported(bytes, measured_s), curve->reported(bytes, predicted_s[i])});
  }
  return checked;
}

}  // namespace fabrisim
