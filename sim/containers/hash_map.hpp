#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <span>

#include "sim/containers/pages.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

struct ScrambledHash {
  std::size_t operator()(std::uint64_t key) const { return scramble(key); }
};

/// An open-addressing hash map whose keys are numbers, often two joined by `pack`. The order of its entries depends on
/// the order in which units ran, so no result may depend on it.
template <class Value>
using HashMap = tsl::robin_map<std::uint64_t, Value, ScrambledHash, std::equal_to<>,
                               PageAllocator<std::pair<std::uint64_t, Value>>>;

/// A load factor that saves memory, for the maps that hold an entry for each message of the largest runs.
inline constexpr float dense_load = 0.7F;

/// The bytes of the bucket at which the search for a key starts, in a robin map that has a `PageAllocator` and is not
/// empty. The library has no call for that, but its buckets are the one array that it allocates, and its default growth
/// policy picks one by the hash's low bits. The bytes are never read, so a wrong guess would cost only speed.
template <class Map>
[[gnu::always_inline]] inline std::span<const char> bucket_of(const Map& map, const typename Map::key_type& key) {
  const AllocatedArray buckets = map.get_allocator().latest;
  return {buckets.first + (map.hash_function()(key) & (map.bucket_count() - 1)) * buckets.item_size, buckets.item_size};
}

/// Starts to bring a key's bucket into the cache, and the start of the next, where a search often ends.
template <class Map>
[[gnu::always_inline]] inline void prefetch_bucket(const Map& map, const typename Map::key_type& key) {
  if (map.empty()) return;
  const std::span<const char> bucket = bucket_of(map, key);
  prefetch_line(bucket.data());
  prefetch_line(bucket.data() + bucket.size());
}

/// Call it before each insertion into a map whose entries go out of date. It drops those, in place, where the map would
/// have grown.
template <class Map, class Test>
void make_room(Map& map, Test is_stale) {
  if (2 * (map.size() + 1) < map.bucket_count()) return;
  for (auto entry = map.begin(); entry != map.end();)
    entry = is_stale(entry->second) ? map.erase(entry) : std::next(entry);
  if (3 * map.size() >= map.bucket_count()) map.rehash(std::max<std::size_t>(2 * map.bucket_count(), 64));
}

/// Two numbers as one key.
constexpr std::uint64_t pack(std::uint32_t high, std::uint32_t low) { return (std::uint64_t{high} << 32U) | low; }

}  // namespace fabrisim
