#include "tools/studies/bench/benchmark_loops.hpp"

#include <numeric>

namespace fabrisim {
namespace {

constexpr Operation time_mark{.kind = OpKind::mark};

RankId twin_of(RankId rank, std::uint32_t pairs) { return rank < pairs ? rank + pairs : rank - pairs; }

Operation end_of_window(const Stream& stream, bool sends, RankId twin) {
  if (stream.puts) return sends ? access_to(twin, RmaCall::flush) : Operation();
  if (stream.both_ways && !stream.answer) return {};
  return sends ? receive_from(twin, 1) : send_to(twin, 1, stream.answer.value_or(Bytes(4)));
}

Operation transfer_of(const Stream& stream, bool sends, RankId twin, Bytes bytes, RequestId request) {
  if (stream.puts) return sends ? access_to(twin, RmaCall::put, bytes, request) : Operation();
  return sends ? send_to(twin, 0, bytes, request) : receive_from(twin, 0, request);
}

}  // namespace

BenchmarkLoop ping_pong_loop(Bytes bytes, std::int64_t rounds, std::uint32_t pairs) {
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index == 0 || index == 3 || rank >= 2 * pairs) return time_mark;
    const RankId twin = twin_of(rank, pairs);
    return (index == 1) == (rank < pairs) ? send_to(twin, 0, bytes) : receive_from(twin, 0);
  };
  return {repeat(1 + rounds, 4, step), 1, rounds, 2};
}

BenchmarkLoop ping_ping_loop(Bytes bytes, std::uint32_t pairs, bool send_blocks) {
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) -> Operation {
    if (index == 0 || index == 4 || rank >= 2 * pairs) return time_mark;
    if (index == 3) return wait_for(1);
    const RankId twin = twin_of(rank, pairs);
    const RequestId request = index == 1 ? 1 : blocking;
    return (index == 2) == send_blocks ? send_to(twin, 0, bytes, request) : receive_from(twin, 0, request);
  };
  return {repeat(2 + 4, 5, step), 2, 4};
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
    const RankId twin = twin_of(rank, stream.pairs);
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

BenchmarkLoop queued_loop(const TimedCollective& call) {
  const auto step = [=](RankId rank, std::int64_t /*round*/, std::uint32_t index) {
    return index == 1 ? take_part_in(call.kind, rank, call.kind == Collective::barrier ? Bytes() : call.bytes)
                      : time_mark;
  };
  return {repeat(1, 3, step), 0, 1};
}

BenchmarkLoop in_groups(BenchmarkLoop loop, std::uint32_t size, std::uint32_t groups) {
  if (groups == 1) return loop;
  for (std::uint32_t group = 0; group < groups; ++group) {
    std::vector<RankId> members(size);
    std::iota(members.begin(), members.end(), group * size);
    loop.communicators.push_back(Communicator::of(std::move(members)));
  }
  loop.program = [size, alone = loop.program](RankId rank, std::int64_t index) {
    std::optional<Operation> step = alone(rank % size, index);
    if (step && step->kind == OpKind::collective) step->communicator = 1 + rank / size;
    if (step && (step->kind == OpKind::send || step->kind == OpKind::receive)) step->peer += rank / size * size;
    return step;
  };
  return loop;
}

}  // namespace fabrisim
