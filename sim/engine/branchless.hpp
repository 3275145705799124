#pragma once

#include <array>
#include <concepts>
#include <span>

#include "sim/engine/event.hpp"

/// A mispredicted branch costs as much as a hundred instructions. These make a choice without one.
namespace fabrisim {

/// Compilers turn a `?:` into a branch where they see fit.
template <class Number>
constexpr Number either(bool first, Number a, Number b) {
  return b ^ ((a ^ b) & (Number() - static_cast<Number>(first)));
}

/// Unlike `&&`, this tests them all.
constexpr bool all_of(std::same_as<bool> auto... conditions) { return (static_cast<unsigned>(conditions) & ...) != 0; }

/// Items of a batch, dealt into piles that each take one way through the code.
template <class Item, std::size_t Count>
class Piles {  // NOLINT(cppcoreguidelines-pro-type-member-init): only the items that were added are read
 public:
  void add(std::size_t pile, Item item) {
    items_[pile][size(pile)] = item;
    sizes_ += std::uint64_t{1} << 8 * pile;
  }
  std::span<Item> operator[](std::size_t pile) { return {items_[pile].data(), size(pile)}; }
  /// Pile by pile.
  void each(auto visit) {
    for (std::size_t pile = 0; pile < Count; ++pile) {
      for (Item& item : (*this)[pile]) visit(item);
    }
  }

 private:
  static_assert(Count <= 8 && most_in_batch < 256);
  [[nodiscard]] std::size_t size(std::size_t pile) const { return sizes_ >> 8 * pile & 0xffU; }

  std::array<std::array<Item, most_in_batch>, Count> items_;
  /// A byte each, in one word, so that no addition has to wait to learn which pile the one before changed.
  std::uint64_t sizes_ = 0;
};

}  // namespace fabrisim
