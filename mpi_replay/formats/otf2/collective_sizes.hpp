#pragma once

#include <optional>

#include "protocols/collectives/call.hpp"

namespace fabrisim::otf2 {

/// The collective that one of OTF2's operation codes stands for. Nothing for the codes that create and free handles.
std::optional<Collective> collective_of(std::uint8_t code);
bool creates_handle(std::uint8_t code);

/// What OTF2 records of one rank's part in a collective: only the bytes that it sent and received in all.
struct CollectiveTotals {
  Collective kind;
  std::int64_t sent;
  std::int64_t received;
  /// The ranks that it exchanges data with, itself included.
  std::int64_t peers;
  bool at_root;
};

/// The size argument of the call, as recovered from the totals.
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
