#pragma once

#include <tsl/robin_map.h>

#include <cstdint>

#include "sim/random.hpp"

namespace fabrisim {

struct ScrambledHash {
  std::size_t operator()(std::uint64_t key) const { return scramble(key); }
};

/// An open-addressing map from packed numbers. No result may depend on its order.
template <class Value>
using HashMap = tsl::robin_map<std::uint64_t, Value, ScrambledHash>;

constexpr std::uint64_t pack(std::uint32_t high, std::uint32_t low) { return (std::uint64_t{high} << 32U) | low; }

}  // namespace fabrisim
