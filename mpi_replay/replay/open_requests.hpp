#pragma once

#include "mpi_replay/trace/operation.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// The set of each rank's non-blocking operations that have not completed. A rank's requests are mostly close in
/// number, so they fit a bit mask that the caller keeps with the rank. Only those outside the mask go into a hash map.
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
    elsewhere_.emplace(pack(rank, request), true);
    ++own.elsewhere;
  }

  void remove(RankId rank, OfRank& own, RequestId request) {
    own.bits &= ~bit_of(own, request);
    if (own.elsewhere > 0) own.elsewhere -= static_cast<std::uint32_t>(elsewhere_.erase(pack(rank, request)));
  }

  [[nodiscard]] bool contains(RankId rank, const OfRank& own, RequestId request) const {
    return (own.bits & bit_of(own, request)) != 0 || (own.elsewhere > 0 && elsewhere_.contains(pack(rank, request)));
  }

 private:
  static std::uint64_t bit_of(const OfRank& own, RequestId request) {
    return request - own.first < 64 ? std::uint64_t{1} << (request - own.first) : 0;
  }

  HashMap<bool> elsewhere_;
};

}  // namespace fabrisim
