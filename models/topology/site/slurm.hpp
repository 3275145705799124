#pragma once

#include <set>

#include "models/topology/topology.hpp"

/// What Slurm's topology.conf and topology.yaml both come down to.
namespace fabrisim {

/// A switch, or a block of nodes.
struct SlurmEntry {
  std::string name;
  std::string place;
  std::vector<std::string> hosts{};
  /// scontrol lists all the nodes below an upper switch as well.
  std::vector<std::string> hosts_below{};
  std::vector<std::string> children{};
};

class SlurmTopology {
 public:
  explicit SlurmTopology(Settings& settings) : settings_(settings) {}

  /// `nodes` and `children` are host lists. Faults are InputErrors that start with `place`.
  void add_switch(const std::string& place, std::string_view name, std::string_view nodes, std::string_view children);
  void add_block(const std::string& place, std::string_view name, std::string_view nodes);
  void add_block_sizes(const std::string& place, std::string_view sizes);
  [[nodiscard]] bool empty() const { return switches_.empty() && blocks_.empty(); }

  /// A block becomes a leaf switch, and each larger size a level of switches above.
  std::unique_ptr<Topology> build(const std::string& path);

 private:
  std::vector<std::string> expand(const std::string& place, std::string_view list);
  void join_blocks(const std::string& path);

  Settings& settings_;
  std::vector<SlurmEntry> switches_;
  std::vector<SlurmEntry> blocks_;
  std::set<std::int64_t> block_sizes_;
  double names_ = 0;
};

}  // namespace fabrisim
