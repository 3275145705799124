#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace fabrisim {

/// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

template <class... Numbers>
constexpr std::uint64_t hash_of(Numbers... numbers) {
  std::uint64_t hash = 0;
  ((hash = scramble(hash + 0x9e3779b97f4a7c15U + static_cast<std::uint64_t>(numbers))), ...);
  return hash;
}

inline std::uint64_t hash_of_text(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Maps well-mixed bits to 0 .. count - 1.
constexpr std::uint32_t pick_below(std::uint64_t bits, std::uint32_t count) {
  return static_cast<std::uint32_t>(((bits >> 32U) * count) >> 32U);
}

/// A random stream of eight bytes, so that every unit can own one. The standard library's distributions are not
/// used because their results differ between implementations.
class Random {
 public:
  /// Streams with different `purpose` or `owner` are independent.
  Random(std::uint64_t seed, std::uint64_t purpose, std::uint64_t owner) : state_(hash_of(seed, purpose, owner)) {}

  std::uint64_t bits() { return scramble(state_ += 0x9e3779b97f4a7c15U); }
  std::uint32_t below(std::uint32_t count) { return pick_below(bits(), count); }
  /// In (0, 1].
  double fraction() { return static_cast<double>((bits() >> 11U) + 1) * 0x1p-53; }
  double exponential(double mean) { return -mean * std::log(fraction()); }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (auto left = static_cast<std::uint32_t>(items.size()); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace fabrisim
