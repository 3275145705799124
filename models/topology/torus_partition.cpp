#include "models/topology/torus_partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr const char* list_key = "topology.partitions";
constexpr const char* choice_key = "topology.partition";
/// In place of a list: a job gets a torus of three dimensions and any lengths, laid over the real ones, as on Tofu.
constexpr std::string_view any_box = "3d";

struct Partition {
  std::string name;
  std::vector<Torus::Dimension> dimensions;
  double nodes = 1;
};

/// In "4x2mx4", `m` marks a mesh.
Partition read_shape(const Settings& settings, const char* key, const std::string& name) {
  Partition partition{lower(name), {}};
  for (std::string_view word : split(partition.name, "x")) {
    const bool mesh = word.ends_with('m');
    const std::int64_t length = to_integer(word.substr(0, word.size() - (mesh ? 1 : 0))).value_or(0);
    if (length < 1 || length > 32768) settings.refuse(key, fmt::format("'{}' is not a shape such as 4x4x2m", name));
    partition.dimensions.push_back({static_cast<std::uint32_t>(length), !mesh});
    partition.nodes *= static_cast<double>(length);
  }
  return partition;
}

/// The most compact three lengths that hold the nodes. They hold no more, unless they would then be far from a cube.
std::string box_for(std::int64_t nodes) {
  constexpr std::int64_t most_aspect = 4;
  std::tuple<bool, std::int64_t, std::int64_t, std::string> best{true, std::numeric_limits<std::int64_t>::max(), 0, ""};
  for (std::int64_t z = 1; (z - 1) * (z - 1) * (z - 1) < nodes; ++z) {
    for (std::int64_t y = z; (y - 1) * (y - 1) * z < nodes; ++y) {
      const std::int64_t x = std::max(y, divide_up(nodes, y * z));
      const bool is_exact = x * y * z == nodes && x <= most_aspect * z;
      best = std::min(best, {!is_exact, x + y + z, x * y * z, fmt::format("{}x{}x{}", x, y, z)});
    }
  }
  return std::get<std::string>(best);
}

/// The shapes that fit the machine, smallest first. Where any box will do, that is the one for `wanted`, which is a
/// node count or a shape.
std::vector<Partition> partitions_of(const Settings& settings, const std::string& wanted) {
  std::vector<double> lengths;
  for (const std::string& word : settings.values().at("topology.dims").words)
    lengths.push_back(to_real(word).value_or(0));
  const std::vector<std::string>& listed = settings.values().at(list_key).words;
  if (lower(join(listed)) == any_box) {
    const double whole = std::reduce(lengths.begin(), lengths.end(), 1.0, std::multiplies());
    const std::optional<std::int64_t> nodes = to_integer(wanted);
    if (wanted == "auto" || wanted == "none" || (nodes && (*nodes < 1 || static_cast<double>(*nodes) > whole)))
      return {};
    const Partition box = read_shape(settings, choice_key, nodes ? box_for(*nodes) : wanted);
    return box.dimensions.size() == 3 && box.nodes <= whole ? std::vector{box} : std::vector<Partition>();
  }
  std::vector<Partition> partitions;
  for (const std::string& name : listed) {
    const Partition partition = read_shape(settings, list_key, name);
    if (std::ranges::equal(partition.dimensions, lengths, std::less_equal<double>(), &Torus::Dimension::length))
      partitions.push_back(partition);
  }
  std::ranges::stable_sort(partitions, {}, &Partition::nodes);
  return partitions;
}

/// Dimensions given more particularly than the list describe another machine, which the list is not for.
bool chooses_itself(const Settings& settings) {
  return settings.values().contains(list_key) && lower(join(settings.values().at(choice_key).words)) == "auto" &&
         settings.set_with(list_key, "topology.dims") && settings.set_with(list_key, "topology.wrap");
}

std::optional<Partition> smallest_holding(const Settings& settings, std::int64_t nodes) {
  for (const Partition& partition : partitions_of(settings, std::to_string(nodes))) {
    if (partition.nodes >= static_cast<double>(nodes)) return partition;
  }
  return std::nullopt;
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
  if (!settings.has({list_key, "", "the shapes that a job can be given, or `3d` for any box"})) return whole;
  const std::string wanted = lower(settings.text({choice_key, "auto", "`auto`, `none`, a node count or a shape"}));
  const std::vector<Partition> partitions = partitions_of(settings, wanted);
  if (chooses_itself(settings) && settings.values().contains("topology.nodes")) {
    const auto nodes = to_real(join(settings.values().at("topology.nodes").words));
    if (const auto smallest = smallest_holding(settings, std::llround(nodes.value_or(0))))
      return cabled_as(whole, smallest->dimensions);
  }
  if (wanted == "auto" || wanted == "none") return whole;
  std::vector<std::string> known;
  for (const Partition& partition : partitions) {
    if (partition.name == wanted || partition.nodes == to_real(wanted)) return cabled_as(whole, partition.dimensions);
    known.push_back(fmt::format("{} ({})", partition.nodes, partition.name));
  }
  settings.refuse(choice_key, fmt::format("'{}' is not auto, none, or a size or shape {}", wanted,
                                          known.empty() ? "that fits the machine" : "among: " + join(known)));
}

std::string partition_for_job(const Settings& settings, std::uint32_t nodes) {
  if (!chooses_itself(settings) || settings.values().contains("topology.nodes")) return "";
  const std::optional<Partition> smallest = smallest_holding(settings, nodes);
  return smallest ? smallest->name : "";
}

}  // namespace fabrisim
