#pragma once

#include <algorithm>
#include <cstddef>

/// Hints that start to bring memory into the processor's cache. They change no result. The engine's batches make them
/// worth while, so models use them only in the prefetchers and batch handlers that they give the engine.
namespace fabrisim {

[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC drops a function that does nothing else
}

/// Every cache line of an object.
template <class Item>
[[gnu::always_inline]] inline void prefetch(const Item& item) {
  const char* const start = reinterpret_cast<const char*>(&item);
  for (std::size_t offset = 0; offset < sizeof(Item); offset += 64) prefetch_line(start + offset);
  if constexpr (alignof(Item) < std::min<std::size_t>(sizeof(Item), 64)) prefetch_line(start + sizeof(Item) - 1);
}

}  // namespace fabrisim
