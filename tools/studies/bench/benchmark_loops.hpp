#pragma once

#include "mpi_replay/replay/interpreter.hpp"
#include "mpi_replay/workloads/program.hpp"

/// The loops of OSU's benchmarks, IMB and mpiBench, for `bench` and for calibration alike.
namespace fabrisim {

/// A rank marks the start and the end of what it times in each round. The first rounds only warm up.
struct BenchmarkLoop {
  Program program;
  std::int64_t warm_ups;
  std::int64_t rounds;
  /// What the tools divide a round's time by.
  double parts = 1;
  /// For `make_program`.
  std::vector<Communicator> communicators{};

  /// Of the first round that counts.
  [[nodiscard]] Time start_of(const RankTimes& rank) const {
    return rank.marks[static_cast<std::size_t>(2 * warm_ups)];
  }
  /// Of the rounds that count, without what lies between them.
  [[nodiscard]] Time time_of(const RankTimes& rank) const {
    Time time;
    for (auto mark = static_cast<std::size_t>(2 * warm_ups); mark + 1 < rank.marks.size(); mark += 2)
      time += rank.marks[mark + 1] - rank.marks[mark];
    return time;
  }
};

/// Between each of the first `pairs` ranks and its twin among the next.
BenchmarkLoop ping_pong_loop(Bytes bytes, std::int64_t rounds, std::uint32_t pairs = 1);
/// Both twins send at once. One of a rank's send and receive blocks, and the other is started before it.
BenchmarkLoop ping_ping_loop(Bytes bytes, std::uint32_t pairs, bool send_blocks);
/// Each rank sends to the next, or to both its neighbours, and waits for all.
BenchmarkLoop ring_loop(Bytes bytes, std::uint32_t ranks, bool both_ways);

struct Stream {
  Bytes bytes;
  std::uint32_t pairs = 1;
  std::uint32_t window = 64;
  bool both_ways = false;
  bool puts = false;
  Bytes warm_up_bytes{};
  std::uint32_t warm_up_messages = 1;
  /// Of the message that ends each window. By default it is OSU's: 4 bytes one way, and none both ways.
  std::optional<Bytes> answer{};
};

/// The first half of the ranks send windows to the second. Each is answered, or if it is of puts, flushed.
BenchmarkLoop stream_loop(const Stream& stream, std::int64_t rounds);

struct TimedCollective {
  Collective kind;
  Bytes bytes;
  std::uint16_t element_bytes = 8;
  /// OSU and IMB keep the barrier between calls out of their timing; mpiBench counts it.
  bool times_barrier = false;
};

BenchmarkLoop collective_loop(const TimedCollective& call, std::int64_t warm_ups, std::int64_t rounds);

/// nccl-tests queues its calls on a stream, with no barrier between them. Each then takes as long as the first, so one
/// stands for its twenty.
BenchmarkLoop queued_loop(const TimedCollective& call);

/// A loop for `size` ranks, run by so many groups of them at once, as with IMB's `-multi`.
BenchmarkLoop in_groups(BenchmarkLoop loop, std::uint32_t size, std::uint32_t groups);

}  // namespace fabrisim
