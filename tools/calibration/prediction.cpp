#include "tools/calibration/prediction.hpp"

#include "models/topology/torus_partition.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/error.hpp"
#include "tools/studies/latency.hpp"

namespace fabrisim {
namespace {

/// A benchmark's loop. A rank marks the start and the end of what it times in each round, and the first rounds warm up.
struct Loop {
  std::int64_t warm_ups;
  std::int64_t rounds;
  std::uint32_t steps;
  std::function<Operation(RankId, std::int64_t, std::uint32_t)> step;
  /// What a round's time is divided by.
  double parts = 1;
};

constexpr Operation mark{.kind = OpKind::mark};

/// Each rank posts its receives and sends, and waits for all.
Loop exchange_loop(const Curve& curve, Bytes bytes) {
  const std::uint32_t ways = curve.pattern == Pattern::exchange ? 2 : 1;
  const auto step = [=, ranks = curve.ranks](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index-- == 0 || index == 4 * ways) return mark;
    if (index >= 2 * ways) return wait_for(index - 2 * ways + 1);
    const std::uint32_t way = index % ways;
    const bool sends = index >= ways;
    const RankId peer = (rank + (sends == (way == 0) ? 1 : ranks - 1)) % ranks;
    return sends ? send_to(peer, static_cast<std::int32_t>(way), bytes, index + 1)
                 : receive_from(peer, static_cast<std::int32_t>(way), index + 1);
  };
  return {2, 4, 4 * ways + 2, step};
}

Loop ping_pong_loop(Bytes bytes) {
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index == 0 || index == 3 || rank > 1) return mark;
    return index == rank + 1 ? send_to(1 - rank, 0, bytes) : receive_from(1 - rank, 0);
  };
  return {1, 1, 4, step, 2};
}

/// The first half of the ranks send windows to the second. One way, each window is answered; both ways, it is not.
Loop stream_loop(const Curve& curve, Bytes bytes) {
  const bool both = curve.pattern == Pattern::two_way_stream;
  const std::uint32_t requests = curve.window * (both ? 2 : 1);
  const std::uint32_t pairs = curve.ranks / 2;
  const auto step = [=](RankId rank, std::int64_t round, std::uint32_t index) -> Operation {
    if (index-- == 0 || index == 2 * requests + 1 || rank >= 2 * pairs) return mark;
    const RankId twin = rank < pairs ? rank + pairs : rank - pairs;
    if (index == 2 * requests)
      return both ? Operation() : rank < pairs ? receive_from(twin, 1) : send_to(twin, 1, Bytes(4));
    if (index >= requests) return wait_for(index - requests + 1);
    // Large messages warm up no better than small ones.
    const Bytes size = round == 0 ? std::min(bytes, kibibytes(64)) : bytes;
    return (both ? index >= requests / 2 : rank < pairs) ? send_to(twin, 0, size, index + 1)
                                                         : receive_from(twin, 0, index + 1);
  };
  return {1, bytes > kibibytes(64) ? 1 : 2, 2 * requests + 3, step, static_cast<double>(requests) * pairs};
}

Loop collective_loop(const Curve& curve, Bytes bytes, const Library& library) {
  const Collective kind = curve.collective;
  // The tools give the whole buffer of a reduce-scatter, and reduce floats.
  const Bytes block = kind >= Collective::reduce_scatter ? std::max(bytes / curve.ranks, Bytes(4)) : bytes;
  const auto step = [=, counted = curve.times_barrier && kind != Collective::barrier](
                        RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index == 1 || index == 4) return mark;
    if (index != 2) return index == 0 || counted ? take_part_in(Collective::barrier, rank, {}) : Operation();
    Operation call = take_part_in(kind, rank, block);
    call.element_bytes = 4;
    return call;
  };
  return {library.connection_time.zero() ? 0 : 1, 1, 5, step};
}

Loop loop_of(const Reading& reading, const Library& library) {
  const Curve& curve = *reading.curve;
  if (curve.pattern == Pattern::collective) return collective_loop(curve, reading.bytes, library);
  if (curve.is_stream()) return stream_loop(curve, reading.bytes);
  return curve.pattern == Pattern::ping_pong ? ping_pong_loop(reading.bytes) : exchange_loop(curve, reading.bytes);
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
  try {
    if (curve.ranks < 2 && curve.pattern != Pattern::collective) throw InputError("it needs two ranks");
    if (curve.switches) {
      prepared.placement = seat_pair(system_, pair_apart(system_.machine, *curve.switches), curve.ranks_per_node);
      prepared.placement.resize(curve.ranks);
      return;
    }
    if (const std::string shape = partition_for_job(system_.settings, curve.nodes); !shape.empty()) {
      SystemChoice smaller = choice_;
      smaller.assignments.push_back("topology.partition=" + shape);
      prepared.partition = load_system(smaller, catalog_);
    }
    const System& system = prepared.partition ? *prepared.partition : system_;
    WorkloadInfo job;
    job.ranks = curve.ranks;
    prepared.placement =
        place_job(system.machine, job, {curve.ranks_per_node, "block", "first", seed_, system.library.nics}).placement;
  } catch (const InputError& error) {
    throw InputError("{}: {}: {}", curve.file, curve.name, error.what());
  }
}

double Predictor::predict(const Reading& reading, const Execution& execution) const {
  const Curve& curve = *reading.curve;
  const Prepared& prepared = prepared_.at(&curve);
  const System& system = prepared.partition ? *prepared.partition : system_;
  const Loop loop = loop_of(reading, system.library);
  const auto program =
      make_program(curve.name, curve.ranks, repeat(loop.warm_ups + loop.rounds, loop.steps, loop.step));
  const Result result = simulate({system.machine, system.library, *program, prepared.placement, seed_}, execution);

  // Point-to-point tools time the senders, and a stream until its slowest has ended. The others take the mean.
  const std::uint32_t timed = curve.is_stream()                     ? curve.ranks / 2
                              : curve.pattern == Pattern::ping_pong ? 1
                                                                    : curve.ranks;
  double mean_s = 0;
  double most_s = 0;
  for (const RankTimes& rank : std::span(result.ranks).first(timed)) {
    const double own_s = to_seconds(rank.marks.back() - rank.marks[static_cast<std::size_t>(2 * loop.warm_ups)]);
    mean_s += own_s / timed;
    most_s = std::max(most_s, own_s);
  }
  return std::max((curve.is_stream() ? most_s : mean_s) / static_cast<double>(loop.rounds) / loop.parts, 1e-12);
}

std::vector<double> predict_all(const SystemChoice& choice, const std::vector<Reading>& readings, std::uint64_t seed,
                                const Laboratory& laboratory) {
  Predictor predictor(choice, laboratory.catalog, seed);
  for (const Reading& reading : readings) predictor.prepare(*reading.curve);
  return hand_out(readings.size(), laboratory.execution,
                  [&](std::size_t index, const Execution& own) { return predictor.predict(readings[index], own); });
}

}  // namespace fabrisim
