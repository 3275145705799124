#pragma once

#include "mpi_replay/workloads/program.hpp"

/// The traffic of the congestion benchmark GPCNeT (Chunduri et al., 2019), for `bench congestion`. "Canaries" time
/// small tests while "congestors" load the network from other nodes. Ranks are in blocks by node, and each talks only
/// to the ranks that have its own place on the other nodes. It has far fewer iterations than the real benchmark, and
/// the one-sided congestors are modelled with sends and receives.
namespace fabrisim::gpcnet {

struct Size {
  std::uint32_t nodes;
  std::uint32_t ranks_per_node;
};

enum class Congestor : std::uint8_t { alltoall, incast, put_incast, get_broadcast };
inline constexpr std::uint32_t congestors = 4;

/// One round of a congestor's pattern, with messages of 4 KiB. It repeats when it runs as a neighbouring job.
std::unique_ptr<Workload> make_congestor(Congestor kind, Size size);

/// The canaries' tests. The first two exchange messages with both neighbours on random rings.
enum class Test : std::uint8_t { latency, bandwidth, allreduce };
inline constexpr std::array tests{Test::latency, Test::bandwidth, Test::allreduce};
/// By test.
inline constexpr std::array<std::uint32_t, tests.size()> iterations{18, 1, 6};
/// What a rank sends in one iteration of the bandwidth test.
inline constexpr Bytes bandwidth_bytes = kibibytes(128) * 16;

/// After `warm_up`, runs each test in turn. Every iteration lies between two `OpKind::mark` operations of its own,
/// which time it.
std::unique_ptr<Workload> make_canaries(Size size, Time warm_up, std::uint64_t seed);

}  // namespace fabrisim::gpcnet
