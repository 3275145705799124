#include "sim/containers/hash_map.hpp"
#include "sim/containers/pool.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace fabrisim {
namespace {

/// The share of entries that lie in the bucket that is prefetched for them. A collision pushes an entry further on.
double share_in_prefetched_bucket(const HashMap<std::uint64_t>& map) {
  double found = 0;
  for (const auto& entry : map) {
    const std::span<const char> bucket = bucket_of(map, entry.first);
    const char* const place = reinterpret_cast<const char*>(&entry);
    found += place >= bucket.data() && place < bucket.data() + bucket.size() ? 1 : 0;
  }
  return found / static_cast<double>(map.size());
}

TEST(HashMap, PrefetchingFindsTheBucketsAfterGrowingMovingAndCopying) {
  HashMap<std::uint64_t> map;
  map[7] = 1;
  EXPECT_EQ(share_in_prefetched_bucket(map), 1);
  for (std::uint64_t key = 0; key < 70'000; ++key) map[key] = key;
  EXPECT_GT(share_in_prefetched_bucket(map), 0.7);
  HashMap<std::uint64_t> moved;
  moved = std::move(map);
  EXPECT_GT(share_in_prefetched_bucket(moved), 0.7);
  HashMap<std::uint64_t> copy = moved;
  copy[7] = 2;
  EXPECT_GT(share_in_prefetched_bucket(copy), 0.7);
}

TEST(Pool, PassesOverASlotOfAnotherPoolInPrefetching) {
  const Pool<int> pool;
  for (const Slot slot : {Slot{0}, Slot{1} << 30, no_slot}) pool.prefetch_item(slot);
  EXPECT_EQ(pool.size(), 0);
}

}  // namespace
}  // namespace fabrisim
