#pragma once

#include "sim/engine/heap_engine.hpp"
#include "sim/engine/window_engine.hpp"

namespace fabrisim {

inline std::unique_ptr<Engine> make_heap_engine(EngineShape shape) { return std::make_unique<HeapEngine>(shape); }

inline std::unique_ptr<Engine> make_reversed_engine(EngineShape shape) {
  return std::make_unique<WindowEngine>(shape, UnitOrder::reversed);
}

}  // namespace fabrisim
