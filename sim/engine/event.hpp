#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>

#include "sim/units/units.hpp"

namespace fabrisim {

/// A unit is the smallest piece of a simulation that has an order of events of its own, like a component in SST. Here
/// it is a switch, or a node with its NICs and ranks. A unit touches only its own state.
using UnitId = std::uint32_t;

/// Room for any plain value of up to `Size` bytes.
template <std::size_t Size>
class Payload {
 public:
  template <class Value>
  void put(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) <= Size);
    std::memcpy(bytes_.data(), &value, sizeof(Value));
  }

  template <class Value>
  [[nodiscard]] Value as() const {
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) <= Size);
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes_.data(), sizeof(Value));
    return value;
  }

  /// Reads the value in place. On the path of a packet that is measurably quicker than the copy that `as` makes.
  template <class Value>
  [[nodiscard]] const Value& view() const {
    static_assert(alignof(Value) <= 4);
    return *reinterpret_cast<const Value*>(bytes_.data());
  }
  template <class Value>
  Value& emplace(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) <= Size && alignof(Value) <= 4);
    return *::new (bytes_.data()) Value(value);
  }

 private:
  alignas(4) std::array<std::byte, Size> bytes_{};
};

/// Names a handler. At one instant, a unit runs kinds in the order in which their handlers were added.
enum class EventKind : std::uint8_t {};

/// The tie-breaker among a unit's events of one instant: their kind, then a port (or sender), then that sender's own
/// sequence number. Unlike a global insertion counter, it does not depend on the order in which units ran. Two events
/// that a unit gets at one instant must differ in it, or be interchangeable.
class Tie {
 public:
  static constexpr std::uint32_t port_limit = 1U << 24U;

  Tie() = default;
  Tie(EventKind kind, std::uint32_t port, std::uint32_t sequence)
      : bits_((static_cast<std::uint64_t>(kind) << 56U) | (std::uint64_t{port} << 32U) | sequence) {}

  [[nodiscard]] std::size_t kind() const { return bits_ >> 56U; }
  [[nodiscard]] std::uint32_t port() const { return static_cast<std::uint32_t>(bits_ >> 32U) & (port_limit - 1); }
  [[nodiscard]] std::uint32_t sequence() const { return static_cast<std::uint32_t>(bits_); }
  auto operator<=>(const Tie&) const = default;

 private:
  std::uint64_t bits_ = 0;
};

/// Something that happens to one unit at one instant. The tie's kind selects the handler.
struct Event {
  Time time;
  Tie tie;
  UnitId unit = 0;
  Payload<36> payload;
};

using Events = std::span<const Event* const>;

/// A batch holds events of one kind, each of another unit, so they may run in any order, or step by step together.
inline constexpr std::size_t most_in_batch = 128;

inline bool runs_before(const Event& a, const Event& b) { return a.time != b.time ? a.time < b.time : a.tie < b.tie; }

struct RunsLater {
  bool operator()(const Event& a, const Event& b) const { return runs_before(b, a); }
};

}  // namespace fabrisim
