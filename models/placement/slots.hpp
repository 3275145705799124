#pragma once

#include <span>
#include <vector>

#include "models/machine/machine.hpp"

namespace fabrisim {

/// Where a rank runs: its node, and the core, NIC and GPU that it uses there.
struct RankSlot {
  NodeId node = 0;
  NicId nic = 0;
  /// Within the node.
  std::uint8_t gpu = 0;
  bool nic_is_near_gpu = true;
  std::uint16_t core = 0;
};

/// Each rank's slot.
using Placement = std::vector<RankSlot>;

/// The launchers' formats for a placement.
enum class RankFile : std::uint8_t { mpich, blue_gene, slurm, open_mpi };

/// How a node's ranks choose among its NICs. NICs and ranks are numbered within the node.
struct NicChoice {
  enum class Policy : std::uint8_t { block, round_robin, numa, gpu, user };
  Policy policy = Policy::block;
  /// The NICs that may be used; empty for all.
  std::vector<std::uint32_t> usable{};
  /// For `user`: by rank, its NIC.
  std::vector<std::uint32_t> mapping{};

  static constexpr std::uint32_t unmapped = ~std::uint32_t{0};

  /// Those of `usable` that a node with `nics` NICs has.
  [[nodiscard]] std::vector<std::uint32_t> usable_among(std::uint32_t nics) const;
};

/// What a launcher's file says of the ranks' places within their nodes.
struct LocalPlaces {
  /// By rank: a node's ranks lie in the order of these. If there are none, they lie in their own order.
  std::vector<std::uint32_t> numbers{};
  bool are_cores = false;
};

/// The core of one of a node's ranks, unless a file names it.
std::uint32_t usual_core(const NodeSpec& node, std::uint32_t local, std::uint32_t ranks);

/// Gives each rank a slot on its node. A node's ranks are spread evenly, in order, over its GPUs, and over its cores
/// unless it packs them.
Placement assign_slots(const Machine& machine, std::span<const NodeId> node_of_rank, const NicChoice& choice = {},
                       const LocalPlaces& places = {});

}  // namespace fabrisim
