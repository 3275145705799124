#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace fabrisim {

/// Names an item of a pool. Its value depends on the order in which units ran, so no result may depend on it.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

/// Items that come and go without allocation. `add` invalidates references, but not slots.
template <class Item>
class Pool {
 public:
  Slot add(Item item) {
    if (free_.empty()) {
      items_.push_back(std::move(item));
      return static_cast<Slot>(items_.size() - 1);
    }
    const Slot slot = free_.back();
    free_.pop_back();
    items_[slot] = std::move(item);
    return slot;
  }

  void remove(Slot slot) { free_.push_back(slot); }

  Item take(Slot slot) {
    remove(slot);
    return std::move(items_[slot]);
  }

  Item& operator[](Slot slot) { return items_[slot]; }
  const Item& operator[](Slot slot) const { return items_[slot]; }
  [[nodiscard]] std::size_t size() const { return items_.size() - free_.size(); }

  /// The slots in use; for reports, not for the path of a packet.
  [[nodiscard]] std::vector<Slot> slots() const {
    std::vector<bool> unused(items_.size());
    for (const Slot slot : free_) unused[slot] = true;
    std::vector<Slot> used;
    for (Slot slot = 0; slot < items_.size(); ++slot) {
      if (!unused[slot]) used.push_back(slot);
    }
    return used;
  }

 private:
  std::vector<Item> items_;
  std::vector<Slot> free_;
};

/// A first-in first-out list of a pool's items, threaded through the member `Next` of each.
template <class Item, Slot Item::*Next = &Item::next>
class Chain {
 public:
  [[nodiscard]] bool empty() const { return first_ == no_slot; }
  [[nodiscard]] Slot front() const { return first_; }
  [[nodiscard]] Slot back() const { return last_; }

  void push(Pool<Item>& pool, Slot slot) {
    pool[slot].*Next = no_slot;
    (empty() ? first_ : pool[last_].*Next) = slot;
    last_ = slot;
  }

  Slot pop(const Pool<Item>& pool) { return std::exchange(first_, pool[first_].*Next); }

 private:
  Slot first_ = no_slot;
  Slot last_ = no_slot;
};

}  // namespace fabrisim
