#include "tools/studies/bench/stream.hpp"

#include <algorithm>

#include "tools/studies/bench/benchmark_loops.hpp"

namespace fabrisim {

std::string_view StreamPoint::limit() const {
  const double most = std::max({host, nic, link});
  if (most < 0.5) return "latency";
  if (most == link) return "link";
  return most == nic ? "nic" : "host";
}

StreamPoint measure_stream(const System& system, const StreamChoice& choice, const Execution& execution) {
  const Machine& machine = system.machine;
  const Placement placement = place_pair(system, choice.pair, choice.ranks_per_node);
  // The warm-up is one empty message, so that it adds next to nothing to the occupancies.
  const Stream stream{.bytes = choice.bytes, .pairs = choice.ranks_per_node, .puts = choice.puts};
  const BenchmarkLoop loop = stream_loop(stream, 2);
  const auto program = make_program("stream", 2 * choice.ranks_per_node, loop.program);
  const Result result = simulate({.machine = machine,
                                  .library = system.library,
                                  .workload = *program,
                                  .placement = placement,
                                  .seed = choice.seed,
                                  .buffers = choice.buffers},
                                 execution);
  Time start = time_limit;
  Time end;
  for (const RankTimes& sender : std::span(result.ranks).first(choice.ranks_per_node)) {
    start = std::min(start, loop.start_of(sender));
    end = std::max(end, sender.marks.back());
  }
  const double span_s = to_seconds(std::max(end - start, picoseconds(1)));
  const auto share = [span_s](double busy_s) { return std::min(1.0, busy_s / span_s); };
  StreamPoint point{static_cast<double>(loop.rounds) * loop.parts / span_s, most_used_protocol(result)};
  for (const RankLoad& load : result.loads) point.host = std::max(point.host, share(to_seconds(load.busy)));
  point.nic = share(to_seconds(result.network.busiest_nic));
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    const Bytes bytes = result.network.link_bytes[port];
    if (!bytes.zero())
      point.link = std::max(point.link, share(bytes.real() / machine.link_at(port).bandwidth.bytes_per_s));
  }
  if (choice.pair.first == choice.pair.second && choice.buffers == Buffers::gpu &&
      point.protocol == Protocol::rendezvous && system.library.gpu.ipc) {
    point.link =
        share(static_cast<double>(loop.rounds) * stream.window * to_seconds(choice.bytes / machine.gpu.peer_bandwidth));
  }
  return point;
}

}  // namespace fabrisim
