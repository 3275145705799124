#pragma once

#include <array>
#include <vector>

#include "sim/engine/window_order.hpp"

namespace fabrisim {

/// Hands out a window's events in batches of one kind, and each unit's in their order. Taken unit by unit, kinds would
/// follow each other at random, and the processor would mispredict most calls and wait for each miss of the cache
/// alone.
class Batches {
 public:
  using Link = WindowOrder::Link;

  explicit Batches(WindowOrder& order) : order_(&order) {}

  /// Starts a window, given each unit's sorted list of events.
  void open(std::span<const Link> chains, std::size_t kinds);
  /// The next batch; call it once the one before has run. It is empty when too few events of any one kind are left.
  Events next();
  /// Appends the events that are left, unit by unit.
  void close(std::vector<const Event*>& rest);

  /// What follows for a unit of the present batch. The caller moves it past the events that it runs itself.
  Link& chain_of(UnitId unit);

 private:
  /// The units that are under way. More of them make larger batches, but push each other out of the cache.
  static constexpr std::size_t most_open = 512;
  static constexpr std::size_t least_in_batch = 6;

  void offer(std::span<const Link> links);
  std::span<const std::uint32_t> take(std::size_t kind, std::size_t most);
  [[nodiscard]] std::size_t count(std::size_t kind) const {
    return static_cast<std::size_t>(tops_[kind] - &ready_[kind * most_open]);
  }

  WindowOrder* order_;
  std::span<const Link> unopened_;
  std::size_t open_ = 0;
  /// A stack for each kind of link, with the nodes that are next for their units.
  std::vector<std::uint32_t> ready_;
  std::vector<std::uint32_t*> tops_;
  std::size_t size_ = 0;
  std::size_t found_ = 0;
  std::array<const Event*, most_in_batch> batch_{};
  std::array<Link, most_in_batch> after_{};
};

}  // namespace fabrisim
