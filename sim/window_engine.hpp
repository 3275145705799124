#pragma once

#include "sim/engine.hpp"

namespace fabrisim {

enum class UnitOrder : std::uint8_t { forward, reversed };

/// The conservative engine. Time is cut into windows no longer than the lookahead, so within a window no unit can
/// affect another, and each runs its own batch alone. Cost follows the events: idle units and idle time are free.
/// The order of units within a window changes no result; tests reverse it to show that.
std::unique_ptr<Engine> make_window_engine_in_order(EngineShape shape, UnitOrder order);

inline std::unique_ptr<Engine> make_window_engine(EngineShape shape) {
  return make_window_engine_in_order(shape, UnitOrder::forward);
}

}  // namespace fabrisim
