#pragma once

#include <array>

#include "models/topology/ids.hpp"
#include "protocols/communicator.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/containers/pool.hpp"

namespace fabrisim {

/// What a message is matched by. A receive's may hold wildcards. Ranks are world ranks.
struct MatchKey {
  RankId receiver = 0;
  RankId source = 0;
  std::uint32_t context_id = 0;
  std::int32_t tag = 0;
  bool operator==(const MatchKey&) const = default;
};

/// The posted and unexpected queues of every rank, with MPI's order: a message takes the oldest receive that fits,
/// and a receive the oldest message. Each operation takes constant time, since a message can fit only four keys.
/// Receives and messages are the caller's slots.
class Matching {
 public:
  /// Without `wildcards`, no receive may have one, and three of the four lookups are saved.
  explicit Matching(bool wildcards) : forms_(wildcards ? 4 : 1) { posted_by_key_.max_load_factor(dense_load); }

  void post(const MatchKey& key, Slot receive);
  /// Removes the oldest receive that fits a message, if any.
  Slot take_receive(const MatchKey& key);

  void warm(const MatchKey& key) const { prefetch_bucket(posted_by_key_, key); }
  void hold(const MatchKey& key, Slot message);
  /// The oldest unexpected message that fits a receive, if any.
  [[nodiscard]] Slot peek_message(const MatchKey& key) const;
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
  struct Held {
    MatchKey key;
    Slot message;
    /// In the list of each form of its key.
    std::array<Neighbours, 4> links{};
  };
  struct HeldList {
    Slot oldest = no_slot;
    Slot newest = no_slot;
  };

  std::size_t forms_;
  std::uint64_t posts_ = 0;  // compared only within a rank
  Pool<Posted> posted_;
  Pool<Held> held_;
  ByKey<Chain<Posted>> posted_by_key_;
  ByKey<HeldList> held_by_key_;
};

}  // namespace fabrisim
