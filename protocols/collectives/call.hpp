#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "protocols/calls.hpp"
#include "protocols/communicator.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  reduce_scatter,
  reduce_scatter_block,
};

inline constexpr auto collective_names = std::to_array<std::string_view>(
    {"barrier", "bcast", "reduce", "allreduce", "scan", "exscan", "gather", "gatherv", "scatter", "scatterv",
     "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw", "reduce_scatter", "reduce_scatter_block"});

constexpr std::string_view name_of(Collective kind) { return collective_names[static_cast<std::size_t>(kind)]; }

constexpr bool is_rooted(Collective kind) {
  using enum Collective;
  return kind == bcast || kind == reduce || kind == gather || kind == gatherv || kind == scatter || kind == scatterv;
}

constexpr bool has_sizes_by_pair(Collective kind) {
  return kind == Collective::alltoallv || kind == Collective::alltoallw;
}

constexpr bool has_sizes_by_rank(Collective kind) {
  using enum Collective;
  return kind == gatherv || kind == scatterv || kind == allgatherv || kind == reduce_scatter;
}

constexpr bool is_reduction(Collective kind) {
  using enum Collective;
  return (kind >= reduce && kind <= exscan) || kind == reduce_scatter || kind == reduce_scatter_block;
}

class CollectiveSelection;
struct NodeMap;

/// One rank's call of a collective, with all that an algorithm needs to know. Ranks are positions in the communicator.
/// A block is the data that one rank contributes or gets.
struct CollectiveCall {
  Collective kind = Collective::barrier;
  /// Of the communicator, and the caller's own position in it.
  std::uint32_t size = 1;
  std::uint32_t me = 0;
  std::uint32_t root = 0;
  /// Where an inter-communicator's second group starts, else 0.
  std::uint32_t split = 0;
  /// The buffer of a broadcast, reduction or scan; otherwise this rank's block.
  Bytes bytes{};
  /// The size of one element of the datatype.
  Bytes element{8};
  bool user_operator = false;
  bool commutes = true;
  bool non_blocking = false;
  /// What the rule that chose the algorithm gave it; 0 for nothing. `width` counts chains, or exchanges at a time.
  std::uint32_t width = 0;
  Bytes segment{};
  /// Every rank's block, or in an alltoallv what goes to each. Empty if all are `bytes`, or are not needed here.
  std::vector<Bytes> sizes{};
  /// In an alltoallv, what comes from each rank.
  std::vector<Bytes> receive_sizes{};
  Buffer buffer{};

  // The library fills these in.

  const CollectiveSelection* selection = nullptr;
  /// Which members share a node. Null in a call that a node-aware algorithm makes on one of its levels.
  const NodeMap* nodes = nullptr;
  /// The switches can serve this communicator.
  bool may_offload = false;

  [[nodiscard]] Bytes block(std::uint32_t rank) const { return sizes.empty() ? bytes : sizes[rank]; }
  [[nodiscard]] Bytes block_from(std::uint32_t rank) const {
    return receive_sizes.empty() ? bytes : receive_sizes[rank];
  }
  [[nodiscard]] Bytes total() const {
    Bytes sum = sizes.empty() ? bytes * size : Bytes();
    for (const Bytes each : sizes) sum += each;
    return sum;
  }

  /// The rank so many after or before the caller, wrapping round. `steps` is at most `size`.
  [[nodiscard]] std::uint32_t ahead(std::uint32_t steps) const { return (me + steps) % size; }
  [[nodiscard]] std::uint32_t behind(std::uint32_t steps) const { return (me + size - steps) % size; }
};

}  // namespace fabrisim
