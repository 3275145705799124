#pragma once

#include <compare>
#include <cstdint>

namespace fabrisim {

/// A whole number of some unit. Amounts of different units do not mix.
template <class Unit>
class Amount {
 public:
  constexpr Amount() = default;
  constexpr explicit Amount(std::int64_t count) : count_(count) {}

  [[nodiscard]] constexpr std::int64_t count() const { return count_; }
  [[nodiscard]] constexpr double real() const { return static_cast<double>(count_); }
  [[nodiscard]] constexpr bool zero() const { return count_ == 0; }

  constexpr auto operator<=>(const Amount&) const = default;
  constexpr Amount& operator+=(Amount other) { return *this = *this + other; }
  constexpr Amount& operator-=(Amount other) { return *this = *this - other; }
  friend constexpr Amount operator+(Amount a, Amount b) { return Amount(a.count_ + b.count_); }
  friend constexpr Amount operator-(Amount a, Amount b) { return Amount(a.count_ - b.count_); }
  friend constexpr Amount operator*(Amount a, std::int64_t factor) { return Amount(a.count_ * factor); }
  friend constexpr Amount operator/(Amount a, std::int64_t divisor) { return Amount(a.count_ / divisor); }

 private:
  std::int64_t count_ = 0;
};

using Time = Amount<struct Picosecond>;
using Bytes = Amount<struct Byte>;

constexpr Time picoseconds(std::int64_t count) { return Time(count); }
constexpr Time nanoseconds(std::int64_t count) { return Time(count * 1'000); }
constexpr Time microseconds(std::int64_t count) { return Time(count * 1'000'000); }
constexpr Time seconds(std::int64_t count) { return Time(count * 1'000'000'000'000); }
constexpr double to_seconds(Time time) { return time.real() / 1e12; }

constexpr Bytes kibibytes(std::int64_t count) { return Bytes(count << 10); }
constexpr Bytes mebibytes(std::int64_t count) { return Bytes(count << 20); }

/// No instant or span is longer, so a sum of a few of them never wraps.
inline constexpr Time time_limit = seconds(std::int64_t{30} * 24 * 3600);
/// No message or block is larger, so a sum over all ranks never wraps.
inline constexpr Bytes size_limit = Bytes(std::int64_t{1} << 38);

/// Rounds to a picosecond. Throws InputError outside 0 to `time_limit`.
Time from_seconds(double count);
/// Throws InputError past `time_limit`.
Time within_limit(Time time);

struct Bandwidth {
  double bytes_per_s = 0;
  auto operator<=>(const Bandwidth&) const = default;
};

/// Messages or floating-point operations a second.
struct Rate {
  double per_s = 0;
  auto operator<=>(const Rate&) const = default;
  [[nodiscard]] Time time_for(double count) const { return from_seconds(count / per_s); }
};

inline Time operator/(Bytes bytes, Bandwidth bandwidth) { return from_seconds(bytes.real() / bandwidth.bytes_per_s); }

inline Bandwidth operator/(Bytes bytes, Time time) { return {bytes.real() / to_seconds(time)}; }

constexpr std::int64_t divide_up(std::int64_t total, std::int64_t divisor) { return (total + divisor - 1) / divisor; }

}  // namespace fabrisim
