#include <algorithm>

#include "tools/studies/bench/benchmark_loops.hpp"
#include "tools/studies/bench/latency.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

StreamPoint measure_stream(const StudyResult& study, NodePair pair, const Stream& stream, const Execution& execution) {
  const System& system = *study.system;
  const Machine& machine = system.machine;
  Scenario scenario = study.scenario;
  if (system.library.ccl)
    throw InputError(
        "{} sends a pair's messages one kernel at a time, so it has no stream to time; use bench latency, or --mpi",
        system.library.name);
  scenario.layout.slots = place_pair(system, pair, stream.pairs);
  // The warm-up is one empty message, so that it adds next to nothing to the occupancies.
  const BenchmarkLoop loop = stream_loop(stream, 2);
  scenario.workload = make_program("stream", 2 * stream.pairs, loop.program);
  const Result result = simulate(scenario, execution);
  Time start = time_limit;
  Time end;
  for (const RankTimes& sender : std::span(result.ranks).first(stream.pairs)) {
    start = std::min(start, loop.start_of(sender));
    end = std::max(end, sender.marks.back());
  }
  const double span_s = to_seconds(std::max(end - start, picoseconds(1)));
  const auto share = [span_s](double busy_s) { return std::min(1.0, busy_s / span_s); };
  StreamPoint point{stream.bytes, stream.pairs, static_cast<double>(loop.rounds) * loop.parts / span_s,
                    most_used_protocol(result)};
  for (const RankLoad& load : result.loads) point.host = std::max(point.host, share(to_seconds(load.busy)));
  point.nic = share(to_seconds(result.network.busiest_nic));
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    const Bytes bytes = result.network.link_bytes[port];
    if (!bytes.zero())
      point.link = std::max(point.link, share(bytes.real() / machine.link_at(port).bandwidth.bytes_per_s));
  }
  // A wait at the NIC that outlasts the work of its link is one for its way into the node.
  if (const double waited = share(to_seconds(result.last.path.spent(Cause::nic))); waited > point.link)
    point.nic = std::max(point.nic, waited);
  if (pair.first == pair.second && scenario.buffers == Buffers::gpu && point.protocol == Protocol::rendezvous &&
      system.library.gpu.ipc) {
    point.link =
        share(static_cast<double>(loop.rounds) * stream.window * to_seconds(stream.bytes / machine.gpu.peer_bandwidth));
  }
  return point;
}

std::vector<std::uint32_t> powers_of_two_up_to(std::uint32_t most) {
  std::vector<std::uint32_t> counts;
  for (std::uint32_t count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

/// `rates` are by ranks a node.
Knee knee_of(Bytes bytes, const std::map<std::uint32_t, double>& rates) {
  double best = 0;
  for (const auto& [count, rate] : rates) best = std::max(best, rate);
  const auto knee =
      std::find_if(rates.begin(), rates.end(), [&](const auto& entry) { return entry.second >= 0.9 * best; });
  return {bytes, knee->first, std::next(knee) != rates.end()};
}

}  // namespace

std::string_view StreamPoint::limit() const {
  const double most = std::max({host, nic, link});
  if (most < 0.5) return "latency";
  if (most == link) return "link";
  return most == nic ? "nic" : "host";
}

BandwidthCurve bench_bandwidth(const MachineConfig& machine, const PairPlan& plan, StreamOf calls,
                               const Execution& execution) {
  BandwidthCurve curve{begin_pair_study(machine, plan, execution), plan.pair};
  const RunLog log(execution);
  for (const Bytes bytes : plan.sizes)
    curve.points.push_back(
        measure_stream(curve, plan.pair, {.bytes = bytes, .puts = calls == StreamOf::puts}, log.execution()));
  log.finish(curve);
  return curve;
}

MessageRates bench_message_rate(const MachineConfig& machine, const PairPlan& plan,
                                std::vector<std::uint32_t> ranks_per_node, StreamOf calls, const Execution& execution) {
  MessageRates result{begin_pair_study(machine, plan, execution), plan.pair};
  if (ranks_per_node.empty())
    ranks_per_node =
        powers_of_two_up_to(default_ranks_per_node(result.system->machine, result.scenario.buffers == Buffers::gpu));
  const RunLog log(execution);
  for (const Bytes bytes : plan.sizes) {
    std::map<std::uint32_t, double> rates;
    for (const std::uint32_t count : ranks_per_node) {
      const Stream stream{.bytes = bytes, .pairs = count, .puts = calls == StreamOf::puts};
      result.points.push_back(measure_stream(result, plan.pair, stream, log.execution()));
      rates[count] = result.points.back().messages_per_s;
    }
    result.knees.push_back(knee_of(bytes, rates));
  }
  log.finish(result);
  return result;
}

}  // namespace fabrisim
