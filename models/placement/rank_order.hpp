#pragma once

#include "models/placement/slots.hpp"
#include "sim/statistics/random.hpp"

/// Which of a job's nodes each rank is on.
namespace fabrisim {

/// A job's ranks, and how many of them share a node.
struct JobSize {
  std::uint32_t ranks;
  std::uint32_t ranks_per_node;
};

/// Where each rank is.
struct RankMap {
  std::vector<NodeId> nodes;
  LocalPlaces places{};
};

/// Whether the text is a Blue Gene order for this topology, such as TEDCBA: the last letter counts fastest.
bool is_letter_order(const Topology& topology, std::string_view text);
void sort_by_letters(const Topology& topology, std::string_view letters, std::vector<NodeId>& nodes);

/// Under `block`, `cyclic`, `folded`, `random`, a letter order or an MPICH_RANK_ORDER file.
RankMap arrange_ranks(const Topology& topology, const std::string& text, JobSize size, const std::vector<NodeId>& nodes,
                      Random random);

}  // namespace fabrisim
