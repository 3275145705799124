#include "tools/studies/design/port_search.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/units/units.hpp"

namespace fabrisim {
namespace {

using Counts = std::vector<std::int64_t>;

std::int64_t volume_of(const Counts& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies());
}

/// Builds trees from the leaves up. For a number of parallel links it tries only the fewest uplinks, since more would
/// only add switches and cables.
class TreeSearch {
 public:
  TreeSearch(FabricSize size, TreeKind kind, Shortlist& best)
      : size_(size),
        copies_(kind == TreeKind::planes ? size.nics : 1),
        stripes_(kind == TreeKind::rail_optimised ? size.nics : 1),
        best_(best) {}

  void run(std::int64_t taper) {
    const std::int64_t hosts = size_.hosts() / copies_;
    if (stripes_ == 1 && hosts <= size_.radix) {
      down_ = {hosts};
      offer();
      return;
    }
    for (levels_ = 2; levels_ <= most_levels && !has_found_; ++levels_) {
      for (std::int64_t ports = 1; ports + divide_up(ports, taper) <= size_.radix; ++ports) {
        down_ = {ports};
        add_uplinks(ports, divide_up(ports, taper), stripes_ * divide_up(hosts / stripes_, ports));
      }
    }
  }

 private:
  static constexpr std::size_t most_levels = 16;

  /// The newest level's switches have `taken` ports for children, and head so many subtrees.
  void add_uplinks(std::int64_t taken, std::int64_t least, std::int64_t subtrees) {
    const auto inner_levels = static_cast<double>(levels_ - down_.size() - 1);
    const std::int64_t half = size_.radix / 2;
    const double reach = static_cast<double>(size_.radix) * std::pow(half, inner_levels);
    for (std::int64_t links = 1; taken + links <= size_.radix && static_cast<double>(links * subtrees) <= reach;
         ++links) {
      up_.push_back(links * divide_up(least, links));
      parallel_.push_back(links);
      if (taken + up_.back() <= size_.radix) add_level(links, subtrees);
      up_.pop_back();
      parallel_.pop_back();
    }
  }

  void add_level(std::int64_t links, std::int64_t subtrees) {
    down_.push_back(0);
    if (down_.size() == levels_) {
      // Rails share the leaves equally.
      for (down_.back() = std::max<std::int64_t>(subtrees, 2); volume_of(down_) / down_[0] % stripes_ != 0;)
        ++down_.back();
      if (down_.back() * links <= size_.radix) offer();
    } else {
      for (std::int64_t children = 2; 2 * children * links <= size_.radix && children < subtrees; ++children) {
        down_.back() = children;
        add_uplinks(children * links, children * links, divide_up(subtrees, children));
      }
    }
    down_.pop_back();
  }

  void offer() {
    has_found_ = true;
    std::int64_t in_level = volume_of(down_) / down_[0] * copies_;
    std::int64_t switches = in_level;
    std::int64_t links = 0;
    for (std::size_t level = 0; level < up_.size(); ++level) {
      links += in_level * up_[level];
      in_level = in_level * up_[level] / (down_[level + 1] * parallel_[level]);
      switches += in_level;
    }
    best_.offer(switches, links, [&] {
      std::string keys = fmt::format("down: [{}]", fmt::join(down_, ", "));
      if (!up_.empty())
        keys += fmt::format(", up: [{}], parallel: [{}]", fmt::join(up_, ", "), fmt::join(parallel_, ", "));
      if (copies_ > 1) keys += fmt::format(", rails: {}", copies_);
      if (stripes_ > 1) keys += ", rail_optimised: true";
      return fmt::format("{{kind: fat-tree, {}, nodes: {}}}", keys, size_.nodes);
    });
  }

  FabricSize size_;
  std::int64_t copies_;
  std::int64_t stripes_;
  Shortlist& best_;
  std::size_t levels_ = 1;
  bool has_found_ = false;
  Counts down_, up_, parallel_;
};

/// The groups that hold the nodes, if each has so many ports for NICs; 0 if that makes no dragonfly.
std::int64_t groups_for(FabricSize size, std::int64_t host_ports) {
  const std::int64_t groups = host_ports < size.nics ? 0 : divide_up(size.nodes, host_ports / size.nics);
  return groups < 2 || groups > 4096 ? 0 : groups;
}

/// Adds the remaining lengths, shortest first. A row shorter than a switch's NICs would be overloaded.
void add_hyperx_rows(FabricSize size, std::int64_t hosts, Counts& lengths, Shortlist& best) {
  const std::int64_t rows = divide_up(divide_up(size.hosts(), hosts), volume_of(lengths));
  const std::int64_t shortest = lengths.empty() ? std::max<std::int64_t>(hosts, 2) : lengths.back();
  const std::int64_t degree = std::accumulate(lengths.begin(), lengths.end(), -std::ssize(lengths));
  const std::int64_t last = std::max(rows, shortest);
  if (!lengths.empty() && hosts + degree + last - 1 <= size.radix) {
    const std::int64_t switches = volume_of(lengths) * last;
    best.offer(switches, switches * (degree + last - 1) / 2, [&] {
      return fmt::format("{{kind: hyperx, dims: [{}, {}], nics_per_switch: {}, nodes: {}}}", fmt::join(lengths, ", "),
                         last, hosts, size.nodes);
    });
  }
  if (lengths.size() == 3) return;
  for (std::int64_t length = shortest; length < rows && hosts + degree + 2 * (length - 1) <= size.radix; ++length) {
    lengths.push_back(length);
    add_hyperx_rows(size, hosts, lengths, best);
    lengths.pop_back();
    if (length * length >= rows) break;
  }
}

bool is_prime_power(std::int64_t number) {
  std::int64_t prime = 2;
  while (number % prime != 0) ++prime;
  while (number % prime == 0) number /= prime;
  return number == 1;
}

/// Adds the remaining lengths, longest first.
void add_rings(FabricSize size, std::int64_t dimensions, Counts lengths, Shortlist& best) {
  if (std::ssize(lengths) == dimensions) {
    const std::int64_t switches = volume_of(lengths);
    // A torus of many dimensions may have no shape near a small size.
    if (switches < size.nodes || switches > size.nodes * 3 / 2) return;
    best.offer(switches, switches * dimensions, [&] {
      return fmt::format("{{kind: torus, dims: [{}], nodes: {}}}", fmt::join(lengths, ", "), size.nodes);
    });
    return;
  }
  const std::int64_t longest =
      lengths.empty() ? static_cast<std::int64_t>(2 * std::pow(size.nodes, 1 / static_cast<double>(dimensions)))
                      : lengths.back();
  lengths.push_back(0);
  for (lengths.back() = 3; lengths.back() <= longest; ++lengths.back()) {
    if (2 * lengths.back() >= lengths.front()) add_rings(size, dimensions, lengths, best);
  }
}

}  // namespace

void Shortlist::insert(Entry entry) {
  const auto place = std::ranges::upper_bound(entries_, entry.rank, {}, &Entry::rank);
  entries_.insert(place, std::move(entry));
  if (entries_.size() > length_) entries_.pop_back();
}

void search_trees(FabricSize size, TreeKind kind, std::int64_t taper, Shortlist& best) {
  TreeSearch(size, kind, best).run(taper);
}

void search_dragonflies(FabricSize size, std::int64_t taper, Shortlist& best) {
  for (std::int64_t hosts = 1; hosts < size.radix; ++hosts) {
    for (std::int64_t members = 2; hosts + members <= size.radix; ++members) {
      const std::int64_t groups = groups_for(size, hosts * members);
      // Many tiny groups are a little cheaper, but a job that spans two of them then has next to no direct links.
      if (groups == 0 || members < std::min(hosts, groups)) continue;
      // Traffic takes a local link in the group where it starts, and another if it ends in a different one.
      const std::int64_t local = divide_up(hosts * (2 * groups - 1), members * groups);
      const std::int64_t global = divide_up(hosts * members, groups * taper);
      const std::int64_t ports = hosts + (members - 1) * local + divide_up((groups - 1) * global, members);
      if (ports > size.radix || local > 32 || global > 4096) continue;
      best.offer(groups * members, groups * (members * (members - 1) * local + (groups - 1) * global) / 2, [&] {
        return fmt::format(
            "{{kind: dragonfly, groups: {}, switches_per_group: {}, nics_per_switch: {}, links_per_switch_pair: {}, "
            "links_per_group_pair: {}, nodes: {}}}",
            groups, members, hosts, local, global, size.nodes);
      });
    }
  }
}

void search_dragonflies_plus(FabricSize size, Shortlist& best) {
  for (std::int64_t hosts = 1; 2 * hosts <= size.radix; ++hosts) {
    for (std::int64_t leaves = 2; leaves < size.radix; ++leaves) {
      const std::int64_t groups = groups_for(size, hosts * leaves);
      if (groups == 0) continue;
      const std::int64_t global = divide_up(hosts * leaves, groups);
      const std::int64_t spines = std::max(hosts, divide_up((groups - 1) * global, size.radix - leaves));
      if (hosts + spines > size.radix || global > 4096) continue;
      best.offer(groups * (leaves + spines), groups * leaves * spines + groups * (groups - 1) * global / 2, [&] {
        return fmt::format(
            "{{kind: dragonfly+, groups: {}, leaves_per_group: {}, spines_per_group: {}, nics_per_leaf: {}, "
            "links_per_group_pair: {}, nodes: {}}}",
            groups, leaves, spines, hosts, global, size.nodes);
      });
    }
  }
}

void search_hyperx(FabricSize size, Shortlist& best) {
  Counts lengths;
  for (std::int64_t hosts = 1; hosts < size.radix; ++hosts) add_hyperx_rows(size, hosts, lengths, best);
}

void search_slim_flies(FabricSize size, Shortlist& best) {
  for (std::int64_t q = 3; q <= 64 && 2 * q * q <= size.hosts(); ++q) {
    const std::int64_t switches = 2 * q * q;
    const std::int64_t degree = q + (q + (q % 4 == 3 ? 1 : 0)) / 2;
    const std::int64_t hosts = divide_up(size.hosts(), switches);
    // Most routes take two links, so Besta and Hoefler give a switch half as many NICs as neighbours.
    if (!is_prime_power(q) || hosts > divide_up(degree, 2) || hosts + degree > size.radix) continue;
    best.offer(switches, switches * degree / 2, [&] {
      return fmt::format("{{kind: slim-fly, q: {}, nics_per_switch: {}, nodes: {}}}", q, hosts, size.nodes);
    });
  }
}

void search_tori(FabricSize size, std::int64_t dimensions, Shortlist& best) {
  if (2 * dimensions + size.nics <= size.radix) add_rings(size, dimensions, {}, best);
}

}  // namespace fabrisim
