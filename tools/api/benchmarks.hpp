#pragma once

#include "tools/api/study.hpp"

/// Micro-benchmarks on a simulated machine.
namespace fabrisim {

struct NodePair {
  NodeId first = 0;
  NodeId second = 1;
};

/// The first pair of nodes whose route crosses that many switches; 0 is within a node.
NodePair pair_apart(const Machine& machine, std::uint32_t switches);

/// For a benchmark between two nodes of an idle machine.
struct PairPlan {
  std::vector<Bytes> sizes;
  NodePair pair{};
  Buffers buffers = Buffers::unstated;
  std::uint64_t seed = 1;
};

struct LatencyPoint {
  Bytes bytes;
  /// Half a round trip.
  Time time;
  Protocol protocol = Protocol::eager;
};

struct LatencyCurve : StudyResult {
  NodePair pair{};
  /// On the route between them.
  std::uint32_t switches = 0;
  std::vector<LatencyPoint> points{};
};

/// A ping-pong between one rank on each node, as osu_latency.
LatencyCurve bench_latency(const MachineConfig& machine, const PairPlan& plan, const Execution& execution = {});

/// Each window of a stream ends with an answer to its sends, or with a flush of its puts.
enum class StreamOf : std::uint8_t { sends, puts };

struct StreamPoint {
  Bytes bytes;
  std::uint32_t ranks_per_node = 1;
  double messages_per_s = 0;
  Protocol protocol = Protocol::eager;
  /// The share of the run for which the busiest core, NIC and link were occupied.
  double host = 0;
  double nic = 0;
  double link = 0;

  [[nodiscard]] Bandwidth bandwidth() const { return {messages_per_s * bytes.real()}; }
  /// The most occupied of the three, or `latency` if each is idle for half the time.
  [[nodiscard]] std::string_view limit() const;
};

struct BandwidthCurve : StudyResult {
  NodePair pair{};
  std::vector<StreamPoint> points{};
};

/// One rank streams windows of 64 messages to another, as osu_bw.
BandwidthCurve bench_bandwidth(const MachineConfig& machine, const PairPlan& plan, StreamOf calls = StreamOf::sends,
                               const Execution& execution = {});

/// Where the message rate of one size stops growing with the ranks of a node.
struct Knee {
  Bytes bytes;
  /// The fewest that reach 90% of the best rate.
  std::uint32_t ranks_per_node = 0;
  /// False if those are the most that were tried.
  bool levels_off = false;
};

struct MessageRates : StudyResult {
  NodePair pair{};
  /// By size, and then by ranks a node.
  std::vector<StreamPoint> points{};
  std::vector<Knee> knees{};
};

/// Each rank of one node streams to its twin on the other, as osu_mbw_mr. Without `ranks_per_node`, it tries powers of
/// two up to the cores, or to the GPUs.
MessageRates bench_message_rate(const MachineConfig& machine, const PairPlan& plan,
                                std::vector<std::uint32_t> ranks_per_node = {}, StreamOf calls = StreamOf::sends,
                                const Execution& execution = {});

struct CollectiveTime {
  Bytes bytes;
  /// Of one call, over the ranks.
  Time mean;
  Time least;
  Time most;
};

struct CollectiveCurve : StudyResult {
  Collective kind = Collective::barrier;
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  /// Why that many, in words.
  std::string reason{};
  std::vector<CollectiveTime> points{};
};

/// Times calls that barriers keep apart, as OSU's benchmarks. They take the place of the scenario's workload. A barrier
/// has no sizes.
CollectiveCurve bench_collective(const Scenario& scenario, Collective kind, std::uint32_t nodes,
                                 const std::vector<Bytes>& sizes, const Execution& execution = {});

/// For GPCNeT's tests of latency, bandwidth and allreduce: the time of an iteration, over all ranks. For latency it is
/// halved.
using CanaryTimes = std::array<TimeHistogram, 3>;

struct Congestion : StudyResult {
  std::uint32_t nodes = 0;
  /// Those that measure.
  std::uint32_t canary_nodes = 0;
  std::uint32_t ranks_per_node = 0;
  CanaryTimes isolated{};
  CanaryTimes loaded{};
  /// That of the loaded times, and whether half of it gave about the same.
  Time warm_up{};
  bool is_steady = false;
};

/// As GPCNeT, a random fifth of the nodes measure: alone, and then while the rest run four congestors that start
/// `warm_up` earlier. That doubles until the times settle. These take the place of the scenario's workload, and it must
/// have no other traffic.
Congestion bench_congestion(const Scenario& scenario, std::uint32_t nodes, Time warm_up = microseconds(1500),
                            const Execution& execution = {});

struct SaturationPlan {
  /// One of those that `fabrisim list` names.
  std::string pattern = "uniform";
  /// Shares of each NIC's link; empty to search for the saturation point.
  std::vector<double> loads{};
  /// Of the measuring, after a warm-up.
  Time duration = microseconds(500);
  std::uint64_t seed = 1;
  /// The packets adapt only as `routing.ordered` allows.
  bool ordered = false;
};

struct LoadPoint {
  double offered = 0;
  double accepted = 0;
  TimeHistogram latency;
};

struct Saturation : StudyResult {
  SaturationPlan plan{};
  Time warm_up{};
  std::vector<LoadPoint> points{};
  /// Over all points, warm-ups included.
  std::int64_t switch_crossings = 0;
  /// After a search: the highest load that was accepted in full.
  std::optional<double> saturates_at{};
};

/// Offers each load of single packets to a fresh, idle fabric, and measures what it delivers.
Saturation saturate(const MachineConfig& machine, const SaturationPlan& plan = {}, const Execution& execution = {});

}  // namespace fabrisim
