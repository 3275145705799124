// All of fabrisim's commands, with one more topology: `topology: {kind: full-mesh, switches: 8, nodes_per_switch: 4}`.

#include "models/routing/algorithms.hpp"
#include "models/topology/registry.hpp"
#include "tools/cli/command_line.hpp"

namespace {

using namespace fabrisim;

/// A switch's port N leads to switch N, so its own number is unused. The nodes' ports follow.
class FullMesh final : public Topology {
 public:
  FullMesh(std::uint32_t switches, std::uint32_t nodes_each) : switches_(switches) {
    for (SwitchId id = 0; id < switches; ++id) wire().add_switch(switches + nodes_each);
    for (SwitchId a = 0; a < switches; ++a) {
      for (SwitchId b = 0; b < a; ++b) wire().connect({a, b}, {b, a}, mesh_links);
    }
    for (NodeId node = 0; node < switches * nodes_each; ++node) {
      wire().add_node();
      wire().add_nic({node / nodes_each, switches + node % nodes_each});
    }
  }

  static std::unique_ptr<Topology> read(Settings& settings) {
    const std::uint32_t switches = settings.count({"topology.switches", "", "that are all joined"}, {2, 256});
    return std::make_unique<FullMesh>(switches, settings.count({"topology.nodes_per_switch", "1", "nodes"}, {1, 256}));
  }

  [[nodiscard]] std::string_view family() const override { return "full-mesh"; }
  [[nodiscard]] std::string shape() const override { return "full mesh of " + std::to_string(switches_); }
  [[nodiscard]] std::vector<std::string> link_classes() const override { return {"host", "mesh"}; }
  [[nodiscard]] std::string switch_name(SwitchId id) const override { return "s" + std::to_string(id); }
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id; }
  [[nodiscard]] Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const override {
    const std::uint32_t half = switches_ / 2;
    return {by_class[mesh_links].bytes_per_s * half * (switches_ - half)};
  }

 private:
  static constexpr LinkClass mesh_links = 1;
  std::uint32_t switches_;
};

/// One hop between switches cannot deadlock, so one channel is enough.
class Direct final : public Routing {
 public:
  [[nodiscard]] RoutingTraits traits() const override { return {}; }
  void list(const Crossing& crossing, Candidates& candidates) const override { candidates.add({crossing.target}); }
};

std::unique_ptr<Routing> make_direct(const Topology& /*topology*/, Settings& /*settings*/) {
  return std::make_unique<Direct>();
}

}  // namespace

int main(int argc, char** argv) {
  add_topology_kind({"full-mesh", "every switch joined to every other", FullMesh::read});
  add_routing_algorithm({"full-mesh", "direct", "deterministic", "the one link there", make_direct});
  return print(run_command_line({argv + 1, argv + argc}, {FABRISIM_DATA}));
}
