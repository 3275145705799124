#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace fabrisim {

/// Large runs spend much of their time on misses of the address cache, which pages of this size avoid.
inline constexpr std::size_t huge_page = std::size_t{1} << 21U;

[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC drops a function that does nothing else
}

/// Starts to bring an object into the cache.
template <class Item>
[[gnu::always_inline]] inline void prefetch(const Item& item) {
  const char* const start = reinterpret_cast<const char*>(&item);
  for (std::size_t offset = 0; offset < sizeof(Item); offset += 64) prefetch_line(start + offset);
  if constexpr (alignof(Item) < std::min<std::size_t>(sizeof(Item), 64)) prefetch_line(start + sizeof(Item) - 1);
}

struct ReturnPages {
  std::size_t bytes = 0;
  void operator()(void* start) const;
};

/// Address space, aligned to a cache line, which takes memory only where it is touched. From `huge_from` on it asks for
/// huge pages.
void* map_pages(std::size_t bytes, std::size_t huge_from = 0);

/// For containers that may grow large.
template <class Item>
struct PageAllocator {
  using value_type = Item;  // NOLINT(readability-identifier-naming): the standard fixes this name

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor): and this conversion
  bool operator==(const PageAllocator&) const = default;

  Item* allocate(std::size_t count) {
    return is_large(count) ? static_cast<Item*>(map_pages(count * sizeof(Item)))
                           : std::allocator<Item>().allocate(count);
  }
  void deallocate(Item* start, std::size_t count) {
    is_large(count) ? ReturnPages{count * sizeof(Item)}(start) : std::allocator<Item>().deallocate(start, count);
  }

 private:
  static bool is_large(std::size_t count) { return count * sizeof(Item) >= huge_page; }
};

}  // namespace fabrisim
