#pragma once

#include <optional>

#include "protocols/collectives/call.hpp"

namespace fabrisim::otf2 {

/// Nothing for the codes that create and free handles.
std::optional<Collective> collective_of(std::uint8_t code);
bool creates_handle(std::uint8_t code);

struct CollectiveTotals {
  Collective kind;
  std::int64_t sent;
  std::int64_t received;
  /// The ranks that it exchanges data with, itself included.
  std::int64_t peers;
  bool at_root;
};

struct Block {
  Bytes bytes;
  /// The totals fit a call with MPI_IN_PLACE, which no flag records, so the size is a guess.
  bool may_be_in_place = false;
};

/// A rank's own block, or buffer. Score-P counts bytes as if each rank sent straight to every receiver.
Block block_from_score_p(const CollectiveTotals& totals);
/// EZTrace records the arguments' own sizes.
Block block_from_eztrace(const CollectiveTotals& totals);

}  // namespace fabrisim::otf2
