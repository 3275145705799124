#include "tools/studies/design/technologies.hpp"

#include <algorithm>

#include "mpi_replay/scenario/system.hpp"
#include "sim/text.hpp"

namespace fabrisim {

std::span<const Technology> technologies() {
  static const std::vector<std::string> trees{"one-switch", "fat-tree-1to1", "fat-tree-2to1", "rail-optimised-1to1"};
  static const std::vector<Technology> all{
      {"infiniband", "example-ndr.yaml", trees, true},
      {"roce", "example-roce.yaml", trees},
      {"ultra-ethernet", "example-ultra-ethernet.yaml", trees},
      {"slingshot", "base/slingshot.yaml", {"one-switch", "fat-tree-1to1", "dragonfly", "dragonfly-2to1"}},
      {"generic", "", trees, true}};
  return all;
}

Settings::Values fabric_keys(const Technology& technology, std::string_view topology_kind, const Catalog& catalog) {
  Settings::Values values;
  if (!technology.preset.empty())
    values = read_machine_file(catalog.machines.folder() / technology.preset, catalog).values();
  std::erase_if(values, [](const auto& entry) {
    constexpr std::array kept{"links.bandwidth", "packet.",       "switch.",
                              "routing.",        "flow_control.", "congestion_control."};
    return std::ranges::none_of(kept, [&](const char* start) { return entry.first.starts_with(start); });
  });
  // A design is ordered at this rate, so a check of assumptions must not vary it.
  if (values.contains("links.bandwidth") && values["links.bandwidth"].basis == assumed)
    values["links.bandwidth"].basis.clear();
  // A preset's algorithm is for its own topology, unless it is a hash. Static routes would cripple all but trees.
  Setting& algorithm = values["routing.algorithm"];
  const std::string name = join(algorithm.words);
  if (name != "ecmp" && name != "spray" && (name != "progressive" || topology_kind != "dragonfly")) {
    algorithm.words = {"adaptive"};
    algorithm.basis = assumed;
  }
  return values;
}

}  // namespace fabrisim
