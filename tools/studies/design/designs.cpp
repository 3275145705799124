#include "tools/studies/design/designs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

DesignShape torus_shape(FabricSize size, std::int64_t dimensions) {
  const std::int64_t ports = 2 * dimensions + size.nics;
  return {"torus", fmt::format("torus-{}d", dimensions), ports,
          [=](Shortlist& best) { search_tori(size, dimensions, best); },
          ports > size.radix ? fmt::format("it needs switches of {} ports", ports)
                             : "each of its shapes has over 1.5 switches a node"};
}

DesignShape tree_shape(FabricSize size, const std::string& family, TreeKind kind, std::int64_t taper) {
  DesignShape shape{family, fmt::format("{}-{}to1", family, taper), size.radix, [](Shortlist&) {}, ""};
  const bool fits_a_switch = (kind == TreeKind::plain ? size.hosts() : size.nodes) <= size.radix;
  if (kind != TreeKind::plain && size.nics == 1) {
    shape.obstacle = "it needs several NICs a node; see --nics";
  } else if (size.hosts() <= size.radix && (taper > 1 || kind == TreeKind::rail_optimised)) {
    shape.obstacle = "one switch holds all the nodes";
  } else if (kind == TreeKind::planes && fits_a_switch && taper > 1) {
    shape.obstacle = "one switch holds a whole plane";
  } else if (taper >= size.radix) {
    shape.obstacle = fmt::format("it needs switches of {} ports", taper + 1);
  } else {
    shape.search = [=](Shortlist& best) { search_trees(size, kind, taper, best); };
    shape.obstacle = "no tree of up to 16 levels holds the nodes";
    if (kind == TreeKind::plain && fits_a_switch) shape.name = "one-switch";
  }
  return shape;
}

std::vector<DesignShape> all_shapes(FabricSize size) {
  const std::string no_groups = "no two or more groups both hold the nodes and have the ports to reach each other";
  const auto dragonfly = [&](const char* name, std::int64_t taper) -> DesignShape {
    return {"dragonfly", name, size.radix, [=](Shortlist& best) { search_dragonflies(size, taper, best); }, no_groups};
  };
  return {torus_shape(size, 2),
          torus_shape(size, 3),
          torus_shape(size, 5),
          tree_shape(size, "fat-tree", TreeKind::plain, 1),
          tree_shape(size, "fat-tree", TreeKind::plain, 2),
          tree_shape(size, "fat-tree", TreeKind::plain, 4),
          tree_shape(size, "rail-optimised", TreeKind::rail_optimised, 1),
          tree_shape(size, "rail-optimised", TreeKind::rail_optimised, 2),
          tree_shape(size, "planes", TreeKind::planes, 1),
          tree_shape(size, "planes", TreeKind::planes, 2),
          dragonfly("dragonfly", 1),
          dragonfly("dragonfly-2to1", 2),
          {"dragonfly-plus", "dragonfly-plus", size.radix,
           [=](Shortlist& best) { search_dragonflies_plus(size, best); }, no_groups},
          {"hyperx", "hyperx", size.radix, [=](Shortlist& best) { search_hyperx(size, best); },
           "no grid of two to four dimensions fits both the nodes and the radix"},
          {"slim-fly", "slim-fly", size.radix, [=](Shortlist& best) { search_slim_flies(size, best); },
           "none of its sizes fits both the nodes and the radix"}};
}

bool can_be_built(const DesignShape& shape) {
  Shortlist any(1, 1, 1);
  shape.search(any);
  return !any.entries().empty();
}

}  // namespace

std::vector<DesignShape> design_shapes(FabricSize size, const std::vector<std::string>& wanted) {
  std::vector<DesignShape> shapes = all_shapes(size);
  const auto is_named = [](const DesignShape& shape, const std::string& word) {
    return word == shape.family || word == shape.name || (word == "fat-tree-1to1" && shape.name == "one-switch");
  };
  for (const std::string& word : wanted) {
    if (std::ranges::any_of(shapes, [&](const DesignShape& shape) { return is_named(shape, word); })) continue;
    std::vector<std::string> families(shapes.size());
    std::ranges::transform(shapes, families.begin(), &DesignShape::family);
    families.erase(std::unique(families.begin(), families.end()), families.end());
    throw InputError("--shapes: '{}' is neither a design such as fat-tree-2to1, nor one of: {}", word, join(families));
  }
  const bool has_better_torus = can_be_built(torus_shape(size, 3)) || can_be_built(torus_shape(size, 5));
  std::erase_if(shapes, [&](const DesignShape& shape) {
    if (!wanted.empty()) return std::ranges::none_of(wanted, [&](const auto& word) { return is_named(shape, word); });
    if (shape.family == "rail-optimised" || shape.family == "planes") return size.nics == 1;
    return shape.name == "torus-2d" && has_better_torus;
  });
  return shapes;
}

}  // namespace fabrisim
