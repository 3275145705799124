#pragma once

#include "models/placement/slots.hpp"

/// The lists of cores, after `slot=`, to which Open MPI's rank files bind ranks.
namespace fabrisim {

struct CoreSpan {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  auto operator<=>(const CoreSpan&) const = default;
};

/// From the least to the greatest core of a list such as `2`, `0-3,8`, `1:0-3` or `1:*`, with sockets before the colon.
/// Numbers past the node's cores are taken for their further hardware threads. Throws InputError.
CoreSpan read_slot_list(std::string_view text, const NodeSpec& node);

/// Both are by rank. Ranks that are bound to the same cores lie evenly over them.
LocalPlaces places_within(std::span<const CoreSpan> spans, std::span<const NodeId> nodes);

}  // namespace fabrisim
