#pragma once

#include "mpi_replay/workloads/program.hpp"

/// The traffic of GPCNeT (Chunduri et al., 2019). Ranks are in blocks by node, and each talks only to the ranks that
/// have its own place on the other nodes.
namespace fabrisim::gpcnet {

struct Size {
  std::uint32_t nodes;
  std::uint32_t ranks_per_node;
};

enum class Congestor : std::uint8_t { alltoall, incast, put_incast, get_broadcast };
inline constexpr std::uint32_t congestors = 4;

std::unique_ptr<Workload> make_congestor(Congestor kind, Size size);

enum class Test : std::uint8_t { latency, bandwidth, allreduce };
inline constexpr std::array tests{Test::latency, Test::bandwidth, Test::allreduce};
inline constexpr std::array<std::uint32_t, tests.size()> iterations{18, 1, 6};
/// What a rank sends in one iteration of the bandwidth test.
inline constexpr Bytes bandwidth_bytes = kibibytes(128) * 16;

/// After `warm_up`, each test in turn. Every iteration lies between two marks of its own.
std::unique_ptr<Workload> make_canaries(Size size, Time warm_up, std::uint64_t seed);

}  // namespace fabrisim::gpcnet
