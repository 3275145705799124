#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "models/machine/machine.hpp"
#include "protocols/collectives/call.hpp"

namespace fabrisim {

struct System;

enum class Pattern : std::uint8_t { ping_pong, ping_ping, ring, exchange, stream, two_way_stream, collective };

/// One benchmark's curve in one file.
struct Curve {
  std::string file{};
  /// As its tool calls it.
  std::string name{};
  Pattern pattern = Pattern::ping_pong;
  Collective collective = Collective::barrier;
  /// Those that take part, and their nodes. 0 where the file does not say.
  std::uint32_t ranks = 0;
  std::uint32_t nodes = 0;
  /// That were started on a node.
  std::uint32_t ranks_per_node = 0;
  /// Started too, but idle.
  std::uint32_t waiting = 0;
  /// Equal runs of the ranks, each of which runs the benchmark at the same time.
  std::uint32_t groups = 1;
  /// By rank: its place in the job, whose nodes are filled one by one. Empty where the file does not say.
  std::vector<std::uint32_t> places{};
  /// Its tool is mostly run on one host, so two nodes cannot be taken for granted.
  bool needs_layout = false;
  /// The ways that its messages take, and the most of its ranks on one node.
  bool between_nodes = false;
  bool within_nodes = false;
  std::uint32_t most_on_a_node = 0;
  /// Between two nodes; by default they are the machine's first.
  std::optional<std::uint32_t> switches{};
  std::uint32_t window = 64;
  /// Of the message that ends a window, where that is not as in OSU.
  std::optional<Bytes> answer{};
  /// IMB-P2P's PingPing posts its receive and blocks in the send; IMB-MPI1's does the reverse.
  bool send_blocks = false;
  /// mpiBench times a barrier with each call.
  bool times_barrier = false;
  /// The sizes of a reduce-scatter are one rank's block, and not the whole buffer.
  bool names_blocks = false;
  bool on_gpus = false;
  /// Measured with NCCL or RCCL, and not with MPI.
  bool is_of_ccl = false;
  /// Each time is the slowest rank's, and not the mean over ranks.
  bool of_slowest = false;
  /// Its calls follow each other with barriers between, as in `bench`, and its round trips come so many at a time.
  bool follows_calls = false;
  std::uint32_t round_trips = 1;
  /// Between its two ranks, on one node.
  std::optional<CoreDistance> distance{};
  /// Its nodes, as for `--allocation`; empty for the machine's first.
  std::string allocation{};
  /// Its two nodes are in different groups, or on different switches of one.
  std::optional<bool> crosses_groups{};
  /// What the measurers changed, as for `--set`.
  std::vector<std::string> settings{};
  /// Curves of one series were measured alike, and differ in their job's size.
  std::string series{};
  /// Seconds: of half a round trip, of a call, or for a stream from one message to the next.
  std::map<Bytes, double> points{};

  [[nodiscard]] bool is_stream() const { return pattern == Pattern::stream || pattern == Pattern::two_way_stream; }
  /// Each rank of a group's first half has its twin in the second.
  [[nodiscard]] bool is_of_pairs() const {
    return is_stream() || pattern == Pattern::ping_pong || pattern == Pattern::ping_ping;
  }
  [[nodiscard]] std::uint32_t group_size() const { return ranks / groups; }
  /// Of a size in `points`: for a reduce-scatter, all ranks' blocks together.
  [[nodiscard]] Bytes whole(Bytes bytes) const { return names_blocks ? bytes * group_size() : bytes; }
  /// What the tool reports for that time: bytes a second for a stream, else the time.
  [[nodiscard]] double reported(Bytes bytes, double seconds) const {
    return is_stream() ? bytes.real() / seconds : seconds;
  }
};

using Warn = std::function<void(const std::string&)>;

/// Whose rows to take from a table of several machines or libraries.
struct MeasuredSystem {
  std::string machine;
  bool has_ccl = false;
};

/// The curves in an output of OSU's benchmarks, IMB, mpiBench or nccl-tests, in a CSV file of `benchmark`, or in a tidy
/// table.
std::vector<Curve> read_benchmark_file(const std::string& path, const std::string& benchmark,
                                       const MeasuredSystem& system, const Warn& warn);

/// Manifests, or in their place files that were measured on two nodes. Every curve has its ranks, nodes and places.
/// Those on GPU buffers are left out unless the machine has GPUs.
std::vector<Curve> read_measurements(const std::vector<std::string>& paths, const System& system, const Warn& warn);

}  // namespace fabrisim
