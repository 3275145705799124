#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "models/machine/machine.hpp"
#include "protocols/collectives/call.hpp"
#include "sim/settings/settings.hpp"

/// NCCL, and AMD's port of it, RCCL: the collective communication libraries (CCL) of GPUs.
namespace fabrisim {

enum class CclAlgorithm : std::uint8_t { ring, tree, collnet_direct, collnet_chain, nvls, nvls_tree, pat };
inline constexpr auto ccl_algorithm_names =
    std::to_array<std::string_view>({"ring", "tree", "collnet_direct", "collnet_chain", "nvls", "nvls_tree", "pat"});

/// LL and LL128 put a flag in each line of 16 or 128 bytes. Simple sends plain data, and a flag after a fence.
enum class CclProtocol : std::uint8_t { ll, ll128, simple };
inline constexpr auto ccl_protocol_names = std::to_array<std::string_view>({"ll", "ll128", "simple"});

/// The collectives for which NCCL chooses an algorithm, and its names for them. It makes others of sends and receives.
inline constexpr auto ccl_collectives =
    std::to_array({Collective::allreduce, Collective::allgather, Collective::reduce_scatter_block, Collective::bcast,
                   Collective::reduce});
inline constexpr auto ccl_collective_names =
    std::to_array<std::string_view>({"allreduce", "allgather", "reducescatter", "broadcast", "reduce"});

inline constexpr std::uint32_t most_ccl_channels = 64;

/// A channel is one thread block on each GPU, with connections of its own and a share of the data.
struct CclChoice {
  CclAlgorithm algorithm = CclAlgorithm::ring;
  CclProtocol protocol = CclProtocol::simple;
  /// 0 leaves them to the library.
  std::uint32_t channels = 0;
  bool operator==(const CclChoice&) const = default;
};

/// A row of the tuner plug-in's file. 0 nodes or ranks stands for any number.
struct TunerRule {
  Collective kind = Collective::allreduce;
  Bytes least;
  Bytes most;
  CclChoice choice;
  std::uint32_t nodes = 0;
  std::uint32_t ranks = 0;
};

/// What one protocol costs a channel.
struct CclProtocolCosts {
  /// Of a step from one GPU to the next, and the rate at which the thread block copies.
  Time latency;
  Bandwidth bandwidth;
  /// The same for the proxy threads at the two ends of a connection across the network.
  Time network_latency;
  Bandwidth network_bandwidth;
};

/// The `ccl` section of a machine file: what NCCL costs there, and what its variables allow it.
struct CclProfile {
  /// To launch a kernel, set it up and end it.
  Time kernel_overhead;
  /// By CclProtocol.
  std::array<CclProtocolCosts, 3> protocols;
  /// The share of a GPU's links that kernels can fill with data.
  double link_efficiency = 1;
  /// Of a proxy thread, for each message of a collective.
  Time proxy_overhead;
  /// The share of a NIC's link that the proxies and the way to the GPU can fill.
  double nic_efficiency = 1;
  Time nvls_latency;
  double nvls_efficiency = 1;
  Time collnet_latency;

  /// Sends and receives across the network.
  struct PointToPoint {
    /// Within a domain too: for a kernel that both sends and receives.
    Time group_overhead;
    Time latency;
    Time peer_overhead;
    Bandwidth channel_bandwidth;
    double nic_efficiency = 1;
    Bytes chunk;
    std::uint32_t channels = 2;
  } p2p;

  /// For each of `ccl_collectives`, a bit for each algorithm and protocol that may be used.
  std::array<std::uint32_t, ccl_collectives.size()> algorithms{};
  std::array<std::uint32_t, ccl_collectives.size()> protocols_allowed{};
  std::vector<TunerRule> rules;
  std::uint32_t least_channels = 1;
  std::uint32_t most_channels = most_ccl_channels;
  /// Of one connection under Simple.
  Bytes buffer;
  /// Whether LL128 is safe within a domain, and across the network.
  bool ll128 = true;
  bool ll128_across = true;
  bool nvls = true;
  bool collnet = false;
  /// NVLink between nodes.
  bool joins_nodes = true;
  /// A send leaves by the NIC on its receiver's rail.
  bool pxn = true;
  /// Larger messages may be routed adaptively.
  Bytes adaptive_above;

  [[nodiscard]] const CclProtocolCosts& of(CclProtocol protocol) const {
    return protocols[static_cast<std::size_t>(protocol)];
  }
};

CclProfile read_ccl_profile(Settings& settings, const Machine& machine);

}  // namespace fabrisim
