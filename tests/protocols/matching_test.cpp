#include "protocols/mpi/matching.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace fabrisim {
namespace {

bool fits(const MatchKey& receive, const MatchKey& message) {
  return receive.receiver == message.receiver && receive.context_id == message.context_id &&
         (receive.source == any_source || receive.source == message.source) &&
         (receive.tag == any_tag || receive.tag == message.tag);
}

using Queue = std::vector<std::pair<MatchKey, Slot>>;

template <class Fits>
Slot take_first(Queue& queue, Fits fits_it) {
  const auto found = std::find_if(queue.begin(), queue.end(), [&](const auto& entry) { return fits_it(entry.first); });
  if (found == queue.end()) return no_slot;
  const Slot slot = found->second;
  queue.erase(found);
  return slot;
}

TEST(Matching, AgreesWithTheStandardsTwoLists) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed, 0, 0);
    Matching matching(true);
    Queue posted;
    Queue unexpected;
    for (Slot slot = 0; slot < 3000; ++slot) {
      MatchKey key{random.below(2), random.below(3), random.below(2), static_cast<std::int32_t>(random.below(3))};
      if (random.below(2) == 0) {
        const Slot receive = take_first(posted, [&](const MatchKey& wanted) { return fits(wanted, key); });
        ASSERT_EQ(matching.take_receive(key), receive);
        if (receive != no_slot) continue;
        matching.add_unexpected(key, slot);
        unexpected.emplace_back(key, slot);
        continue;
      }
      if (random.below(4) == 0) key.source = any_source;
      if (random.below(4) == 0) key.tag = any_tag;
      const Slot message = take_first(unexpected, [&](const MatchKey& held) { return fits(key, held); });
      ASSERT_EQ(matching.peek_message(key), message);
      ASSERT_EQ(matching.take_message(key), message);
      if (message != no_slot) continue;
      matching.post(key, slot);
      posted.emplace_back(key, slot);
    }
  }
}

}  // namespace
}  // namespace fabrisim
