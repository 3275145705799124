#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/containers/pages.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabrisim {

/// The index of an item in a `Pool`. Its value depends on the order in which units ran, so no result may depend on it.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

/// An object pool with a free list: items come and go without allocation, and keep their address. A removed item stays
/// readable until its slot is used again.
template <class Item>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool(Pool&&) = delete;
  Pool& operator=(const Pool&) = delete;
  Pool& operator=(Pool&&) = delete;
  ~Pool() {
    for (Slot slot = 0; slot < made_; ++slot) std::destroy_at(&(*this)[slot]);
    if (made_ > 0 && made_ * sizeof(Item) < huge_page / 4) spare() = std::move(blocks_.front());
  }

  template <class... Members>
  Slot emplace(Members&&... members) {
    Slot slot = made_;
    if (free_.empty()) {
      if (made_++ % block_size == 0) grow();
    } else {
      slot = free_.back();
      free_.pop_back();
      std::destroy_at(&(*this)[slot]);
    }
    ::new (&(*this)[slot]) Item{std::forward<Members>(members)...};
    return slot;
  }
  Slot add(Item item) { return emplace(std::move(item)); }
  void remove(Slot slot) { free_.push_back(slot); }
  Item take(Slot slot) {
    remove(slot);
    return std::move((*this)[slot]);
  }

  Item& operator[](Slot slot) { return blocks_[slot / block_size].get()[slot % block_size]; }
  const Item& operator[](Slot slot) const { return blocks_[slot / block_size].get()[slot % block_size]; }
  /// A slot that this pool has never given out, such as another partition's, is passed over.
  void prefetch_item(Slot slot) const {
    if (slot < made_) prefetch((*this)[slot]);
  }
  [[nodiscard]] std::size_t size() const { return made_ - free_.size(); }

  /// The slots in use; for reports, not for the path of a packet.
  [[nodiscard]] std::vector<Slot> slots() const {
    std::vector<bool> unused(made_);
    for (const Slot slot : free_) unused[slot] = true;
    std::vector<Slot> used;
    for (Slot slot = 0; slot < made_; ++slot) {
      if (!unused[slot]) used.push_back(slot);
    }
    return used;
  }

 private:
  static constexpr auto block_size = static_cast<Slot>(std::bit_ceil(4 * huge_page / sizeof(Item)));

  using Block = std::unique_ptr<Item, ReturnPages>;

  /// A small run leaves its block to the thread's next one.
  static Block& spare() {
    thread_local Block block;
    return block;
  }

  // A small run never touches a huge page.
  [[gnu::noinline]] void grow() {
    if (blocks_.empty() && spare()) {
      blocks_.push_back(std::move(spare()));
      return;
    }
    constexpr std::size_t bytes = block_size * sizeof(Item);
    blocks_.emplace_back(static_cast<Item*>(map_pages(bytes, blocks_.empty() ? huge_page : 0)), ReturnPages{bytes});
  }

  std::vector<Block> blocks_;
  Slot made_ = 0;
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
