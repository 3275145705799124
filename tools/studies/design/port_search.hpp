#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

/// Searches of the ways to split a switch's ports between NICs and other switches. With a taper of T, uniform traffic
/// on shortest paths loads no class of link more than about T times as much as the NICs' links.
namespace fabrisim {

struct FabricSize {
  std::int64_t nodes = 0;
  /// In a node.
  std::int64_t nics = 1;
  std::int64_t radix = 0;

  [[nodiscard]] std::int64_t hosts() const { return nodes * nics; }
};

/// The cheapest few of the shapes that it is offered, by one price for all switches and one for all links between them.
class Shortlist {
 public:
  struct Entry {
    /// The price, the switches, and the links between them.
    std::tuple<double, std::int64_t, std::int64_t> rank;
    /// A machine file's `topology` section, in YAML.
    std::string topology;
  };

  Shortlist(double switch_price, double link_price, std::size_t length)
      : switch_price_(switch_price), link_price_(link_price), length_(length) {}

  /// `topology` is called only for a shape that is kept.
  template <class Write>
  void offer(std::int64_t switches, std::int64_t links, Write topology) {
    const std::tuple rank(switch_price_ * static_cast<double>(switches) + link_price_ * static_cast<double>(links),
                          switches, links);
    if (entries_.size() < length_ || rank < entries_.back().rank) insert({rank, topology()});
  }
  /// Cheapest first.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  void insert(Entry entry);

  double switch_price_;
  double link_price_;
  std::size_t length_;
  std::vector<Entry> entries_;
};

/// Where a node's NICs join: side by side, each on a leaf of its rail under shared spines, or each in a tree of its
/// own.
enum class TreeKind : std::uint8_t { plain, rail_optimised, planes };

/// Those with the fewest levels. Only the leaves are tapered.
void search_trees(FabricSize size, TreeKind kind, std::int64_t taper, Shortlist& best);
/// Only the links between groups are tapered.
void search_dragonflies(FabricSize size, std::int64_t taper, Shortlist& best);
void search_dragonflies_plus(FabricSize size, Shortlist& best);
/// Of two to four dimensions.
void search_hyperx(FabricSize size, Shortlist& best);
void search_slim_flies(FabricSize size, Shortlist& best);
/// With a switch for each node. No ring is shorter than 3, or more than twice as long as another.
void search_tori(FabricSize size, std::int64_t dimensions, Shortlist& best);

}  // namespace fabrisim
