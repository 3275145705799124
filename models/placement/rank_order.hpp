#pragma once

#include "models/topology/topology.hpp"
#include "sim/random.hpp"

/// Which of a job's nodes each rank is on. Faults are InputErrors; those in files name the line.
namespace fabrisim {

struct JobSize {
  std::uint32_t ranks;
  std::uint32_t ranks_per_node;
};

/// Whether the text is a Blue Gene order for this topology, such as TEDCBA: the last letter counts fastest.
bool is_letter_order(const Topology& topology, std::string_view text);
void sort_by_letters(const Topology& topology, std::string_view letters, std::vector<NodeId>& nodes);

/// Whether the text names a file that chooses the nodes too: a Blue Gene map, a Slurm host file or an Open MPI rank
/// file.
bool is_map_file(const Topology& topology, const std::string& text);
std::vector<NodeId> read_map_file(const Topology& topology, const std::string& path, JobSize size);

/// By rank, its node under `block`, `cyclic`, `folded`, `random`, a letter order or an MPICH_RANK_ORDER file.
std::vector<NodeId> arrange_ranks(const Topology& topology, const std::string& text, JobSize size,
                                  const std::vector<NodeId>& nodes, Random random);

/// The ranks of an MPICH_RANK_ORDER file, in the order in which they fill the nodes.
std::vector<RankId> read_rank_order(const std::string& path, std::uint32_t ranks);

enum class RankFile : std::uint8_t { mpich, blue_gene, slurm, open_mpi };

/// A launcher's file for ranks that fill `nodes` in that order.
std::string rank_file_text(RankFile format, const Topology& topology, const std::vector<RankId>& order,
                           const std::vector<NodeId>& nodes, std::uint32_t ranks_per_node);

}  // namespace fabrisim
