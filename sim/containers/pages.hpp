#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace fabrisim {

/// Large runs spend much of their time on TLB misses, which pages of this size avoid.
inline constexpr std::size_t huge_page = std::size_t{1} << 21U;

/// The deleter for what `map_pages` gave.
struct ReturnPages {
  std::size_t bytes = 0;
  void operator()(void* start) const;
};

/// Address space, aligned to a cache line, which takes memory only where it is touched. From `huge_from` on it asks for
/// huge pages.
void* map_pages(std::size_t bytes, std::size_t huge_from = 0);

/// Where an allocator's latest array is.
struct AllocatedArray {
  const char* first = nullptr;
  std::size_t item_size = 0;
};

/// An allocator for containers that may grow large, which it puts on huge pages. It remembers its latest array, and
/// goes along when its container is moved or swapped, so that `bucket_of` can find a hash map's buckets.
template <class Item>
struct PageAllocator {
  // NOLINTBEGIN(readability-identifier-naming, google-explicit-constructor): the standard fixes these
  using value_type = Item;
  using is_always_equal = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& other) : latest(other.latest) {}
  // NOLINTEND(readability-identifier-naming, google-explicit-constructor)
  bool operator==(const PageAllocator& /*other*/) const { return true; }

  Item* allocate(std::size_t count) {
    Item* const items =
        is_large(count) ? static_cast<Item*>(map_pages(count * sizeof(Item))) : std::allocator<Item>().allocate(count);
    latest = {reinterpret_cast<const char*>(items), sizeof(Item)};
    return items;
  }
  void deallocate(Item* start, std::size_t count) {
    is_large(count) ? ReturnPages{count * sizeof(Item)}(start) : std::allocator<Item>().deallocate(start, count);
  }

  AllocatedArray latest;

 private:
  static bool is_large(std::size_t count) { return count * sizeof(Item) >= huge_page; }
};

}  // namespace fabrisim
