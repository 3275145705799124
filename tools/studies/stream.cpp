#include "tools/studies/stream.hpp"

#include <algorithm>

#include "mpi_replay/workloads/program.hpp"

namespace fabrisim {
namespace {

constexpr std::uint32_t window = 64;
constexpr std::int64_t windows = 2;

Program stream_program(const StreamChoice& choice) {
  // The first round warms up with one message, and the senders' clocks start after it.
  const auto step = [choice](RankId rank, std::int64_t round, std::uint32_t index) -> Operation {
    const bool sends = rank < choice.ranks_per_node;
    const RankId twin = sends ? rank + choice.ranks_per_node : rank - choice.ranks_per_node;
    if (index == 2 * window + 1) return {.kind = OpKind::mark};
    if (index == 2 * window) {
      if (choice.puts) return sends ? access_to(twin, RmaCall::flush) : Operation();
      return sends ? receive_from(twin, 1) : send_to(twin, 1, Bytes(4));
    }
    if (index >= window) return wait_for(index - window + 1);
    if (round == 0 && index > 0) return {};
    const Bytes bytes = round == 0 ? Bytes() : choice.bytes;
    if (choice.puts) return sends ? access_to(twin, RmaCall::put, bytes, index + 1) : Operation();
    return sends ? send_to(twin, 0, bytes, index + 1) : receive_from(twin, 0, index + 1);
  };
  return repeat(1 + windows, 2 * window + 2, step);
}

}  // namespace

std::string_view StreamPoint::limit() const {
  const double most = std::max({host, nic, link});
  if (most < 0.5) return "latency";
  if (most == link) return "link";
  return most == nic ? "nic" : "host";
}

StreamPoint measure_stream(const System& system, const StreamChoice& choice, const Execution& execution) {
  const Machine& machine = system.machine;
  const Placement placement = seat_pair(system, choice.pair, choice.ranks_per_node);
  const auto program = make_program("stream", 2 * choice.ranks_per_node, stream_program(choice));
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
    start = std::min(start, sender.marks.front());
    end = std::max(end, sender.marks.back());
  }
  const double span_s = to_seconds(std::max(end - start, picoseconds(1)));
  const auto share = [span_s](double busy_s) { return std::min(1.0, busy_s / span_s); };
  StreamPoint point{static_cast<double>(windows * window * choice.ranks_per_node) / span_s, most_used_protocol(result)};
  for (const RankLoad& load : result.loads) point.host = std::max(point.host, share(to_seconds(load.busy)));
  point.nic = share(to_seconds(result.network.busiest_nic));
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    const Bytes bytes = result.network.link_bytes[port];
    if (!bytes.zero())
      point.link = std::max(point.link, share(bytes.real() / machine.link_at(port).bandwidth.bytes_per_s));
  }
  if (choice.pair.first == choice.pair.second && choice.buffers == Buffers::gpu &&
      point.protocol == Protocol::rendezvous && system.library.gpu.ipc) {
    point.link = share(windows * window * to_seconds(choice.bytes / machine.gpu.peer_bandwidth));
  }
  return point;
}

}  // namespace fabrisim
