#pragma once

#include <bit>

#include "mpi_replay/trace/operation.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// The set of each rank's non-blocking operations that have not completed. A rank's requests are mostly close in
/// number, so they fit a bit mask that the caller keeps with the rank. Those outside the mask go into further masks, in
/// a hash map.
class OpenRequests {
 public:
  struct OfRank {
    /// Bit `i` stands for the request `first + i`.
    std::uint64_t bits = 0;
    RequestId first = 0;
    /// How many are in the hash map.
    std::uint32_t elsewhere = 0;
  };

  void add(RankId rank, OfRank& own, RequestId request) {
    if (contains(rank, own, request)) return;
    if (own.bits == 0) own.first = request;
    own.bits |= bit_of(own, request);
    if (bit_of(own, request) != 0) return;
    elsewhere_[key_of(rank, request)] |= far_bit_of(request);
    ++own.elsewhere;
  }

  void remove(RankId rank, OfRank& own, RequestId request) {
    own.bits &= ~bit_of(own, request);
    if (!is_elsewhere(rank, own, request)) return;
    --own.elsewhere;
    const auto mask = elsewhere_.find(key_of(rank, request));
    mask.value() &= ~far_bit_of(request);
    if (mask->second == 0) elsewhere_.erase(mask);
  }

  [[nodiscard]] bool contains(RankId rank, const OfRank& own, RequestId request) const {
    return (own.bits & bit_of(own, request)) != 0 || is_elsewhere(rank, own, request);
  }

  /// One of the rank's, or `blocking` if it has none.
  [[nodiscard]] RequestId any(RankId rank, const OfRank& own) const {
    if (own.bits != 0) return own.first + static_cast<RequestId>(std::countr_zero(own.bits));
    if (own.elsewhere == 0) return blocking;
    RequestId first = 0;
    while (!elsewhere_.contains(key_of(rank, first))) first += 64;
    return first + static_cast<RequestId>(std::countr_zero(elsewhere_.at(key_of(rank, first))));
  }

 private:
  static std::uint64_t bit_of(const OfRank& own, RequestId request) {
    return request - own.first < 64 ? std::uint64_t{1} << (request - own.first) : 0;
  }

  static std::uint64_t key_of(RankId rank, RequestId request) { return pack(rank, request / 64); }
  static std::uint64_t far_bit_of(RequestId request) { return std::uint64_t{1} << request % 64; }
  [[nodiscard]] bool is_elsewhere(RankId rank, const OfRank& own, RequestId request) const {
    if (own.elsewhere == 0) return false;
    const auto mask = elsewhere_.find(key_of(rank, request));
    return mask != elsewhere_.end() && (mask->second & far_bit_of(request)) != 0;
  }

  HashMap<std::uint64_t> elsewhere_;
};

}  // namespace fabrisim
