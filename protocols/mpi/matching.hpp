#pragma once

#include <array>

#include "protocols/calls.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/containers/pool.hpp"

namespace fabrisim {

/// The queues of posted receives and of unexpected messages, for every rank. They keep the MPI standard's order: a
/// message takes the oldest receive that fits, and a receive the oldest message. An entry is a Slot of the caller's.
///
/// This only decides who matches whom, and does so in constant time: a message fits just four forms of key, with or
/// without each wildcard, so each form is a hash lookup. What a real library's linear search costs is charged by
/// PointToPoint, from MatchQueueOrder.
class Matching {
 public:
  /// Without `wildcards`, no receive may have one, and three of the four lookups are saved.
  explicit Matching(bool wildcards) : forms_(wildcards ? 4 : 1) { posted_by_key_.max_load_factor(dense_load); }

  /// Adds a receive that found no message.
  void post(const MatchKey& key, Slot receive);
  /// Removes the oldest receive that fits a message, if any.
  Slot take_receive(const MatchKey& key);

  /// Starts to load into the cache what `take_receive` will look at.
  void prefetch_receive(const MatchKey& key) const { prefetch_bucket(posted_by_key_, key); }

  /// Adds a message that found no receive.
  void add_unexpected(const MatchKey& key, Slot message);
  /// The oldest unexpected message that fits a receive, if any.
  [[nodiscard]] Slot peek_message(const MatchKey& key) const;
  /// The same, and removes it.
  Slot take_message(const MatchKey& key);

 private:
  struct KeyHash {
    std::size_t operator()(const MatchKey& key) const;
  };
  template <class Value>
  using ByKey = tsl::robin_map<MatchKey, Value, KeyHash, std::equal_to<>, PageAllocator<std::pair<MatchKey, Value>>>;
  struct [[gnu::packed, gnu::aligned(4)]] Posted {
    std::uint64_t order;
    Slot receive;
    Slot next = no_slot;
  };
  struct Neighbours {
    Slot older = no_slot;
    Slot newer = no_slot;
  };
  struct Unexpected {
    MatchKey key;
    Slot message;
    /// In the list of each form of its key.
    std::array<Neighbours, 4> links{};
  };
  struct UnexpectedList {
    Slot oldest = no_slot;
    Slot newest = no_slot;
  };

  std::size_t forms_;
  std::uint64_t posts_ = 0;  // compared only within a rank
  Pool<Posted> posted_;
  Pool<Unexpected> unexpected_;
  ByKey<Chain<Posted>> posted_by_key_;
  ByKey<UnexpectedList> unexpected_by_key_;
};

}  // namespace fabrisim
