#include <fmt/ranges.h>

#include "models/placement/rank_files.hpp"
#include "models/topology/torus.hpp"

namespace fabrisim {

std::string rank_file_text(RankFile format, const Machine& machine, const std::vector<RankId>& order,
                           const std::vector<NodeId>& nodes, std::uint32_t ranks_per_node) {
  const Topology& topology = *machine.topology;
  std::vector<std::string> lines(format == RankFile::mpich ? nodes.size() : order.size());
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    const auto first = order.begin() + static_cast<std::ptrdiff_t>(place * ranks_per_node);
    std::vector<RankId> own(first, first + std::min<std::ptrdiff_t>(ranks_per_node, order.end() - first));
    // Replay places a node's ranks in their order.
    std::sort(own.begin(), own.end());
    if (format == RankFile::mpich) lines[place] = fmt::to_string(fmt::join(own, ","));
    const auto count = static_cast<std::uint32_t>(own.size());
    for (std::uint32_t local = 0; format != RankFile::mpich && local < count; ++local) {
      const std::string host = topology.node_name(nodes[place]);
      lines[own[local]] =
          format == RankFile::blue_gene
              ? fmt::format("{} {}", fmt::join(dynamic_cast<const Torus&>(topology).coordinates(nodes[place]), " "),
                            local)
          : format == RankFile::slurm
              ? host
              : fmt::format("rank {}={} slot={}", own[local], host, usual_core(machine.node, local, count));
    }
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace fabrisim
