#include "models/topology/registry.hpp"

#include "models/topology/direct_network.hpp"
#include "models/topology/dragonfly.hpp"
#include "models/topology/dragonfly_plus.hpp"
#include "models/topology/fat_tree.hpp"
#include "models/topology/site/site_file.hpp"
#include "models/topology/torus.hpp"

namespace fabrisim {
namespace {

std::vector<TopologyKind>& known_topologies() {
  static std::vector<TopologyKind> kinds{
      {"torus", "a torus or mesh of any dimension", Torus::read},
      {"fat-tree", "a fat-tree of any depth and taper", FatTree::read},
      {"dragonfly", "fully joined groups of fully joined switches", Dragonfly::read},
      {"dragonfly+", "fully joined groups, each a two-level tree", DragonflyPlus::read},
      {"hyperx", "a grid whose rows are fully joined", read_hyperx},
      {"slim-fly", "a graph of diameter 2 with nearly the most switches", read_slim_fly},
      {"file", "a site's InfiniBand, Slurm or Slingshot description, or a SimGrid platform", read_site_file},
  };
  return kinds;
}

}  // namespace

std::span<const TopologyKind> topology_kinds() { return known_topologies(); }
void add_topology_kind(const TopologyKind& kind) { known_topologies().push_back(kind); }

}  // namespace fabrisim
