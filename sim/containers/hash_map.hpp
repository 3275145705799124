#pragma once

#include <tsl/robin_map.h>

#include <cstdint>

#include "sim/containers/pages.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

struct ScrambledHash {
  std::size_t operator()(std::uint64_t key) const { return scramble(key); }
};

/// An open-addressing map from packed numbers. No result may depend on its order.
template <class Value>
using HashMap = tsl::robin_map<std::uint64_t, Value, ScrambledHash, std::equal_to<>,
                               PageAllocator<std::pair<std::uint64_t, Value>>>;

/// For the maps that hold an entry for each message of the largest runs.
inline constexpr float dense_load = 0.7F;

/// Starts to bring a key's bucket into the cache. The library has no call for that, but its end is past its last
/// bucket.
template <class Map>
[[gnu::always_inline]] inline void prefetch_bucket(const Map& map, const typename Map::key_type& key) {
  using Bucket = tsl::detail_robin_hash::bucket_entry<typename Map::value_type, false>;
  if (map.empty()) return;
  const std::size_t from_end = map.bucket_count() - (map.hash_function()(key) & (map.bucket_count() - 1));
  const char* const entry = reinterpret_cast<const char*>(&*map.end()) - from_end * sizeof(Bucket);
  prefetch_line(entry - alignof(Bucket));
  prefetch_line(entry + sizeof(Bucket));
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

constexpr std::uint64_t pack(std::uint32_t high, std::uint32_t low) { return (std::uint64_t{high} << 32U) | low; }

}  // namespace fabrisim
