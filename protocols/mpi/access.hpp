#pragma once

#include "models/topology/ids.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

enum class RmaCall : std::uint8_t {
  put,
  get,
  accumulate,
  /// Fetch-and-op, compare-and-swap and get-accumulate: data goes both ways.
  atomic,
  /// Waits until earlier calls are complete at the target, or only until their buffers are free.
  flush,
  flush_local,
  lock_shared,
  lock_exclusive,
  /// Follows a flush.
  unlock,
};

constexpr bool moves_data(RmaCall call) { return call <= RmaCall::atomic; }

inline constexpr RankId all_targets = ~RankId{0};

struct Access {
  RmaCall call;
  RankId origin;
  /// A flush may name `all_targets`.
  RankId target;
  /// Tells a target's locks apart.
  std::uint32_t window = 0;
  Bytes bytes{};
};

}  // namespace fabrisim
