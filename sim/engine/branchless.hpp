#pragma once

#include <array>
#include <concepts>
#include <span>

#include "sim/engine/event.hpp"

/// A mispredicted branch costs as much as a hundred instructions. These make a choice without one.
namespace fabrisim {

/// `first ? a : b`, which a compiler would be free to turn into a branch.
template <class Number>
constexpr Number either(bool first, Number a, Number b) {
  return b ^ ((a ^ b) & (Number() - static_cast<Number>(first)));
}

/// Unlike `&&`, this tests them all.
constexpr bool all_of(std::same_as<bool> auto... conditions) { return (static_cast<unsigned>(conditions) & ...) != 0; }

/// The items of a batch, sorted into groups so that all items of a group take the same branches.
template <class Item, std::size_t Count>
class Groups {  // NOLINT(cppcoreguidelines-pro-type-member-init): only the items that were added are read
 public:
  void add(std::size_t group, Item item) {
    items_[group][size(group)] = item;
    sizes_ += std::uint64_t{1} << 8 * group;
  }
  std::span<Item> operator[](std::size_t group) { return {items_[group].data(), size(group)}; }
  /// Group by group.
  void each(auto visit) {
    for (std::size_t group = 0; group < Count; ++group) {
      for (Item& item : (*this)[group]) visit(item);
    }
  }

 private:
  static_assert(Count <= 8 && most_in_batch < 256);
  [[nodiscard]] std::size_t size(std::size_t group) const { return sizes_ >> 8 * group & 0xffU; }

  std::array<std::array<Item, most_in_batch>, Count> items_;
  /// A byte each, in one word, so that no addition has to wait to learn which group the one before changed.
  std::uint64_t sizes_ = 0;
};

}  // namespace fabrisim
