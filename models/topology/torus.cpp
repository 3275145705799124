#include "models/topology/torus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "models/topology/min_cut.hpp"
#include "models/topology/torus_partition.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Coordinates from `first` up to, but not including, `end`.
struct Interval {
  std::int64_t first;
  std::int64_t end;
};
using Box = std::vector<Interval>;

double volume(const Box& box) {
  double cells = 1;
  for (const Interval& side : box) cells *= static_cast<double>(side.end - side.first);
  return cells;
}

/// The nodes up to a last one form a few boxes, one for each dimension in which they first differ from it.
std::vector<Box> boxes_up_to(std::span<const std::uint16_t> last, const std::vector<Torus::Dimension>& dimensions) {
  std::vector<Box> boxes;
  Box box;
  for (const auto& dimension : dimensions) box.push_back({0, dimension.length});
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    box[d] = {0, last[d] + (d + 1 == dimensions.size() ? 1 : 0)};
    if (volume(box) > 0) boxes.push_back(box);
    box[d] = {last[d], last[d] + 1};
  }
  return boxes;
}

Distances along(Torus::Dimension dimension, Interval a, Interval b) {
  Distances result;
  for (std::int64_t offset = b.first - a.end + 1; offset < b.end - a.first; ++offset) {
    const std::int64_t pairs = std::min(a.end, b.end - offset) - std::max(a.first, b.first - offset);
    const auto straight = static_cast<std::uint32_t>(std::abs(offset));
    const std::uint32_t links = dimension.wraps ? std::min(straight, dimension.length - straight) : straight;
    result.longest = std::max(result.longest, links);
    result.mean += static_cast<double>(pairs * links) / volume({a, b});
  }
  return result;
}

}  // namespace

std::unique_ptr<Topology> Torus::read(Settings& settings) {
  const Parameter dims{"topology.dims", "", "the length of each dimension"};
  const auto lengths = settings.counts(dims, {1, 32768});
  if (lengths.empty() || lengths.size() > 24) settings.refuse(dims.key, "the limit is 1 to 24 dimensions");
  auto wraps = settings.flags({"topology.wrap", "true", "whether each dimension is a ring; one value stands for all"});
  if (wraps.size() == 1) wraps.resize(lengths.size(), wraps[0]);
  if (wraps.size() != lengths.size()) {
    settings.refuse("topology.wrap", fmt::format("has {} values for {} dimensions", wraps.size(), lengths.size()));
  }
  const std::uint32_t nics = read_nics_per_node(settings);
  std::vector<Dimension> dimensions;
  for (std::size_t d = 0; d < lengths.size(); ++d) dimensions.push_back({lengths[d], wraps[d]});
  dimensions = read_partition(settings, dimensions);
  double switches = 1;
  for (const Dimension& dimension : dimensions) switches *= dimension.length;
  limit_ports(settings, dims.key, switches * 2 * static_cast<double>(nics + lengths.size()));
  return std::make_unique<Torus>(dimensions, nics, read_node_count(settings, static_cast<std::uint32_t>(switches)));
}

Torus::Torus(std::vector<Dimension> dimensions, std::uint32_t nics_per_node, std::uint32_t nodes)
    : dimensions_(std::move(dimensions)), nics_per_node_(nics_per_node) {
  std::uint32_t switches = 1;
  for (const Dimension& dimension : dimensions_) switches *= dimension.length;
  for (SwitchId id = 0; id < switches; ++id) wire().add_switch(port(dimensions_.size(), true));
  for (SwitchId id = 0; id < switches; ++id) {
    std::uint32_t stride = switches;
    for (std::size_t d = 0; d < dimensions_.size(); ++d) {
      const auto [length, wraps] = dimensions_[d];
      stride /= length;
      const std::uint32_t at = id / stride % length;
      coordinates_.push_back(static_cast<std::uint16_t>(at));
      const bool at_end = at + 1 == length;
      if (length == 1 || (at_end && !wraps)) continue;
      wire().connect({id, port(d, true)}, {at_end ? id - at * stride : id + stride, port(d, false)}, local_links);
    }
  }
  for (NodeId node = 0; node < nodes; ++node) {
    wire().add_node();
    for (std::uint32_t nic = 0; nic < nics_per_node; ++nic) wire().add_nic({node, nic});
  }
}

std::string Torus::shape() const {
  std::vector<std::string> lengths;
  std::size_t rings = 0;
  for (const Dimension& dimension : dimensions_) {
    lengths.push_back(std::to_string(dimension.length));
    rings += dimension.wraps ? 1 : 0;
  }
  const char* const partly = rings == 0 ? " mesh" : " torus, partly a mesh";
  return join(lengths, " x ") + (rings == dimensions_.size() ? " torus" : partly);
}

std::string Torus::switch_name(SwitchId id) const {
  std::vector<std::string> numbers;
  for (const std::uint16_t at : coordinates(id)) numbers.push_back(std::to_string(at));
  return "t" + join(numbers, ".");
}

Bandwidth Torus::narrowest_cut(std::span<const Bandwidth> by_class) const {
  const bool is_full = wiring().nodes() == wiring().switches();
  Bandwidth narrowest{std::numeric_limits<double>::infinity()};
  for (std::size_t d = 0; d < dimensions_.size(); ++d) {
    const auto [length, wraps] = dimensions_[d];
    if (length == 1) continue;
    const Bandwidth plane{(wraps ? 2.0 : 1.0) * wiring().switches() / length * by_class[local_links].bytes_per_s};
    const auto along = [&](SwitchId id) { return coordinates(id)[d]; };
    narrowest = std::min(narrowest, is_full ? plane : cut_between_halves(wiring(), by_class, along));
  }
  return narrowest;
}

// Distance adds up over dimensions, so this needs no search even on the largest machines.
Distances Torus::distances() const {
  const std::vector<Box> boxes = boxes_up_to(coordinates(wiring().nodes() - 1), dimensions_);
  Distances result;
  double total = 0;
  for (const Box& a : boxes) {
    for (const Box& b : boxes) {
      std::uint32_t longest = 0;
      for (std::size_t d = 0; d < dimensions_.size(); ++d) {
        const Distances in_dimension = along(dimensions_[d], a[d], b[d]);
        longest += in_dimension.longest;
        total += in_dimension.mean * volume(a) * volume(b);
      }
      result.longest = std::max(result.longest, longest);
    }
  }
  const double nics = wiring().nics();
  if (nics > 1) result.mean = total * nics_per_node_ * nics_per_node_ / (nics * (nics - 1));
  return result;
}

}  // namespace fabrisim
