#pragma once

#include <vector>

#include "sim/containers/pages.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// An array of state by port, NIC, node or rank. It is indexed like the whole machine, but constructs only the items of
/// one partition's units. The others' pages are never touched, so they take no memory.
template <class Item>
class PartitionArray {
 public:
  struct Run {
    std::uint32_t first;
    std::uint32_t end;
  };

  /// `unit_of(index)` is the unit that an item belongs to.
  template <class UnitOf>
  PartitionArray(const Engine& engine, std::uint32_t count, UnitOf unit_of) : PartitionArray(engine, count) {
    for (std::uint32_t index = 0; index < count; ++index) {
      if (engine.partitions() > 1 && !engine.owns(unit_of(index))) continue;
      std::construct_at(items_.get() + index);
      if (runs_.empty() || runs_.back().end != index) runs_.push_back({index, index});
      ++runs_.back().end;
    }
  }
  /// Holds no item yet. The owner constructs those that it comes to need, which must need no destruction.
  PartitionArray(const Engine& engine, std::uint32_t count) : count_(count) {
    const std::size_t bytes = std::size_t{count} * sizeof(Item);
    const bool fills_huge_pages = bytes >= huge_page * engine.partitions();
    items_ = {static_cast<Item*>(map_pages(bytes, fills_huge_pages ? 0 : bytes)), ReturnPages{bytes}};
  }
  PartitionArray(const PartitionArray&) = delete;
  PartitionArray(PartitionArray&&) = delete;
  PartitionArray& operator=(const PartitionArray&) = delete;
  PartitionArray& operator=(PartitionArray&&) = delete;
  ~PartitionArray() {
    for (const Run run : runs_) std::destroy(items_.get() + run.first, items_.get() + run.end);
  }

  Item& construct(std::size_t index) { return *std::construct_at(items_.get() + index); }
  Item& operator[](std::size_t index) { return items_.get()[index]; }
  const Item& operator[](std::size_t index) const { return items_.get()[index]; }
  [[nodiscard]] std::uint32_t index_of(const Item& item) const {
    return static_cast<std::uint32_t>(&item - items_.get());
  }
  /// Of the whole machine.
  [[nodiscard]] std::uint32_t size() const { return count_; }

  /// Visits the index of each item that is held, in order.
  template <class Visit>
  void each(Visit visit) const {
    for (const Run run : runs_) {
      for (std::uint32_t index = run.first; index < run.end; ++index) visit(index);
    }
  }

 private:
  std::unique_ptr<Item, ReturnPages> items_;
  std::uint32_t count_;
  std::vector<Run> runs_;
};

}  // namespace fabrisim
