#include "tools/studies/benchmark_loops.hpp"

namespace fabrisim {
namespace {

constexpr Operation time_mark{.kind = OpKind::mark};

Operation end_of_window(const Stream& stream, bool sends, RankId twin) {
  if (stream.puts) return sends ? access_to(twin, RmaCall::flush) : Operation();
  return stream.both_ways ? Operation() : sends ? receive_from(twin, 1) : send_to(twin, 1, Bytes(4));
}

Operation transfer_of(const Stream& stream, bool sends, RankId twin, Bytes bytes, RequestId request) {
  if (stream.puts) return sends ? access_to(twin, RmaCall::put, bytes, request) : Operation();
  return sends ? send_to(twin, 0, bytes, request) : receive_from(twin, 0, request);
}

}  // namespace

BenchmarkLoop ping_pong_loop(Bytes bytes, std::int64_t rounds) {
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index == 0 || index == 3 || rank > 1) return time_mark;
    return index == rank + 1 ? send_to(1 - rank, 0, bytes) : receive_from(1 - rank, 0);
  };
  return {repeat(1 + rounds, 4, step), 1, rounds, 2};
}

BenchmarkLoop ring_loop(Bytes bytes, std::uint32_t ranks, bool both_ways) {
  const std::uint32_t ways = both_ways ? 2 : 1;
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index-- == 0 || index == 4 * ways) return time_mark;
    if (index >= 2 * ways) return wait_for(index - 2 * ways + 1);
    const auto way = static_cast<std::int32_t>(index % ways);
    const bool sends = index >= ways;
    const RankId peer = (rank + (sends == (way == 0) ? 1 : ranks - 1)) % ranks;
    return sends ? send_to(peer, way, bytes, index + 1) : receive_from(peer, way, index + 1);
  };
  return {repeat(2 + 4, 4 * ways + 2, step), 2, 4};
}

BenchmarkLoop stream_loop(const Stream& stream, std::int64_t rounds) {
  const std::uint32_t requests = stream.window * (stream.both_ways ? 2 : 1);
  const auto step = [=](RankId rank, std::int64_t round, std::uint32_t index) -> Operation {
    if (index-- == 0 || index == 2 * requests + 1 || rank >= 2 * stream.pairs) return time_mark;
    const bool is_first = rank < stream.pairs;
    const RankId twin = is_first ? rank + stream.pairs : rank - stream.pairs;
    if (index == 2 * requests) return end_of_window(stream, is_first, twin);
    if (index >= requests) return wait_for(index - requests + 1);
    if (round == 0 && index % stream.window >= stream.warm_up_messages) return {};
    return transfer_of(stream, stream.both_ways ? index >= stream.window : is_first, twin,
                       round == 0 ? stream.warm_up_bytes : stream.bytes, index + 1);
  };
  return {repeat(1 + rounds, 2 * requests + 3, step), 1, rounds, static_cast<double>(requests) * stream.pairs};
}

BenchmarkLoop collective_loop(const TimedCollective& call, std::int64_t warm_ups, std::int64_t rounds) {
  const bool is_barrier = call.kind == Collective::barrier;
  const auto step = [=](RankId rank, std::int64_t round, std::uint32_t index) -> Operation {
    if (index == 1 || index == 4) return time_mark;
    if (index == 0 && round > 0 && call.times_barrier) return {};  // the last round ended with one
    if (index != 2)
      return index == 0 || (call.times_barrier && !is_barrier) ? take_part_in(Collective::barrier, rank, {})
                                                               : Operation();
    Operation timed = take_part_in(call.kind, rank, is_barrier ? Bytes() : call.bytes);
    timed.element_bytes = call.element_bytes;
    return timed;
  };
  return {repeat(warm_ups + rounds, 5, step), warm_ups, rounds};
}

}  // namespace fabrisim
