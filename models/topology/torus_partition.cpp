#include "models/topology/torus_partition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr const char* list_key = "topology.partitions";
constexpr const char* choice_key = "topology.partition";

struct Partition {
  std::string name;
  std::vector<Torus::Dimension> dimensions;
  double nodes = 1;
};

/// The listed shapes that fit inside `lengths`, smallest first. In "4x2mx4", `m` marks a mesh.
std::vector<Partition> partitions_within(const Settings& settings, const std::vector<std::string>& lengths) {
  std::vector<Partition> partitions;
  for (const std::string& name : settings.values().at(list_key).words) {
    Partition partition{lower(name), {}};
    bool fits = true;
    for (std::string_view word : split(partition.name, "x")) {
      const bool mesh = word.ends_with('m');
      const std::int64_t length = to_integer(word.substr(0, word.size() - (mesh ? 1 : 0))).value_or(0);
      if (length < 1) settings.refuse(list_key, fmt::format("'{}' is not a shape such as 4x4x2m", name));
      const std::size_t d = partition.dimensions.size();
      fits = fits && d < lengths.size() && static_cast<double>(length) <= to_real(lengths[d]).value_or(0);
      partition.dimensions.push_back({static_cast<std::uint32_t>(length), !mesh});
      partition.nodes *= static_cast<double>(length);
    }
    if (fits && partition.dimensions.size() == lengths.size()) partitions.push_back(partition);
  }
  std::stable_sort(partitions.begin(), partitions.end(), [](auto& a, auto& b) { return a.nodes < b.nodes; });
  return partitions;
}

std::vector<Partition> partitions_of(const Settings& settings) {
  return partitions_within(settings, settings.values().at("topology.dims").words);
}

/// Dimensions given more particularly than the list describe another machine, which the list is not for.
bool chooses_itself(const Settings& settings) {
  return settings.values().contains(list_key) && lower(join(settings.values().at(choice_key).words)) == "auto" &&
         settings.set_with(list_key, "topology.dims") && settings.set_with(list_key, "topology.wrap");
}

const Partition* smallest_holding(const std::vector<Partition>& partitions, double nodes) {
  const auto found = std::find_if(partitions.begin(), partitions.end(), [&](auto& p) { return p.nodes >= nodes; });
  return found == partitions.end() ? nullptr : &*found;
}

/// A job's partition wraps only where the whole does.
std::vector<Torus::Dimension> cabled_as(const std::vector<Torus::Dimension>& whole,
                                        std::vector<Torus::Dimension> partition) {
  for (std::size_t i = 0; i < std::min(whole.size(), partition.size()); ++i)
    partition[i].wraps = partition[i].wraps && whole[i].wraps;
  return partition;
}

}  // namespace

std::vector<Torus::Dimension> read_partition(Settings& settings, const std::vector<Torus::Dimension>& whole) {
  if (!settings.has({list_key, "", "the shapes that a job can be given"})) return whole;
  const std::string wanted = lower(settings.text({choice_key, "auto", "`auto`, `none`, a node count or a shape"}));
  const std::vector<Partition> partitions = partitions_of(settings);
  if (chooses_itself(settings) && settings.values().contains("topology.nodes")) {
    const auto nodes = to_real(join(settings.values().at("topology.nodes").words));
    if (const Partition* smallest = smallest_holding(partitions, nodes.value_or(0)))
      return cabled_as(whole, smallest->dimensions);
  }
  if (wanted == "auto" || wanted == "none") return whole;
  std::vector<std::string> known;
  for (const Partition& partition : partitions) {
    if (partition.name == wanted || partition.nodes == to_real(wanted)) return cabled_as(whole, partition.dimensions);
    known.push_back(fmt::format("{} ({})", partition.nodes, partition.name));
  }
  settings.refuse(choice_key, fmt::format("'{}' is not auto, none, or a size or shape among: {}", wanted, join(known)));
}

std::string partition_for_job(const Settings& settings, std::uint32_t nodes) {
  if (!chooses_itself(settings) || settings.values().contains("topology.nodes")) return "";
  const std::vector<Partition> partitions = partitions_of(settings);
  const Partition* const smallest = smallest_holding(partitions, nodes);
  return smallest == nullptr ? "" : smallest->name;
}

}  // namespace fabrisim
