#include "sim/units/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct Scale {
  std::string_view name;
  double factor;
};

constexpr auto time_units = std::to_array<Scale>({{"ps", 1e-12},
                                                  {"ns", 1e-9},
                                                  {"us", 1e-6},
                                                  {"µs", 1e-6},
                                                  {"μs", 1e-6},
                                                  {"ms", 1e-3},
                                                  {"s", 1},
                                                  {"min", 60},
                                                  {"h", 3600}});
constexpr auto prefixes = std::to_array<Scale>({{"", 1},
                                                {"k", 1e3},
                                                {"m", 1e6},
                                                {"g", 1e9},
                                                {"t", 1e12},
                                                {"ki", 0x1p10},
                                                {"mi", 0x1p20},
                                                {"gi", 0x1p30},
                                                {"ti", 0x1p40}});

struct Written {
  double number = 0;
  std::string_view unit;
};

Written take_apart(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  Written written;
  const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), written.number);
  if (fault != std::errc() || !std::isfinite(written.number)) throw InputError("'{}' is not a number", text);
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  if (rest.starts_with(',')) {
    throw InputError("the comma in '{}' is ambiguous; use a decimal point and no thousands separator", text);
  }
  // Figures pasted from a page or a data sheet have a no-break space before the unit.
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    if (rest.starts_with(space)) rest.remove_prefix(space.size());
  }
  written.unit = trim(rest);
  return written;
}

std::optional<double> factor_of(std::span<const Scale> scales, std::string_view name) {
  const std::string wanted = lower(name);
  for (const Scale& scale : scales) {
    if (scale.name == wanted) return scale.factor;
  }
  return std::nullopt;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (!lower(text).ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// How many bytes one of a unit such as GB, Gb, KiB or Gbit is.
std::optional<double> bytes_in(std::string_view unit, std::string_view text) {
  bool bits = strip_suffix(unit, "bits") || strip_suffix(unit, "bit");
  if (!bits && !strip_suffix(unit, "bytes") && !strip_suffix(unit, "byte")) {
    const bool binary = lower(unit).ends_with("ib");
    if (!binary && unit.ends_with('b') && unit == lower(unit)) {
      throw InputError("'{}' could be bits or bytes; write the unit as in Gb (bits) or GB (bytes)", text);
    }
    bits = !binary && unit.ends_with('b');
    if (!strip_suffix(unit, "b")) return std::nullopt;
  }
  const auto factor = factor_of(prefixes, unit);
  return factor && bits ? *factor / 8 : factor;
}

[[noreturn]] void refuse_unit(std::string_view text, std::string_view unit, std::string_view examples) {
  throw InputError("'{}' has {} unit; write it as in {}", text, unit.empty() ? "no" : "an unknown", examples);
}

std::string scaled(double number, std::span<const Scale> scales) {
  const Scale* best = scales.data();
  for (const Scale& scale : scales) {
    if (std::abs(number) >= scale.factor) best = &scale;
  }
  const double shown = number / best->factor;
  return fmt::format("{:.{}g} {}", shown, std::abs(shown) < 1e4 ? 4 : 7, best->name);
}

}  // namespace

Time parse_time(std::string_view text) {
  const auto [number, unit] = take_apart(text);
  const auto factor = factor_of(time_units, unit);
  if (!factor) refuse_unit(text, unit, "100 ns, 1.5 us or 2 ms");
  return from_seconds(number * *factor);
}

Bytes parse_bytes(std::string_view text) {
  const auto [number, unit] = take_apart(text);
  if (unit.size() == 2 && unit.ends_with('b')) {
    throw InputError("'{}' could be bits or bytes; write a size as in 64 KiB or 1 MB", text);
  }
  const auto factor = unit.empty() ? 1.0 : bytes_in(unit, text);
  if (!factor) refuse_unit(text, unit, "512, 64 KiB (1,024s) or 1 MB (1,000s)");
  const double bytes = number * *factor;
  if (bytes < 0 || bytes > 0x1p62) throw InputError("'{}' is outside the limits of a size", text);
  if (bytes < 1024 && std::abs(bytes - std::round(bytes)) > 1e-9) {
    throw InputError("'{}' is not a whole number of bytes", text);
  }
  return Bytes(std::llround(bytes));
}

Bandwidth parse_bandwidth(std::string_view text) {
  const auto [number, unit] = take_apart(text);
  std::string_view amount = unit;
  const bool per_second = strip_suffix(amount, "/s") || strip_suffix(amount, "/sec") || strip_suffix(amount, "ps");
  const auto factor = per_second ? bytes_in(amount, text) : std::nullopt;
  if (!factor) refuse_unit(text, unit, "12.5 GB/s or 100 Gb/s");
  return {number * *factor};
}

Rate parse_rate(std::string_view text) {
  const auto [number, unit] = take_apart(text);
  std::string_view prefix = unit;
  const bool per_second = strip_suffix(prefix, "/s") || strip_suffix(prefix, "hz");
  const auto factor = per_second ? factor_of(prefixes, prefix) : std::nullopt;
  if (!factor) refuse_unit(text, unit, "20 M/s or 1 G/s");
  return {number * *factor};
}

double parse_number(std::string_view text) {
  const auto [number, unit] = take_apart(text);
  if (unit == "%") return number / 100;
  if (!unit.empty()) throw InputError("'{}' is not a number or a percentage", text);
  return number;
}

std::int64_t parse_integer(std::string_view text) {
  if (const auto exact = to_integer(trim(text))) return *exact;
  const auto [number, unit] = take_apart(text);
  if (!unit.empty() || number != std::floor(number) || std::abs(number) > 0x1p53) {
    throw InputError("'{}' is not a whole number", text);
  }
  return std::llround(number);
}

std::string show(Time time) {
  static constexpr auto scales = std::to_array<Scale>({{"ps", 1}, {"ns", 1e3}, {"us", 1e6}, {"ms", 1e9}, {"s", 1e12}});
  return time.zero() ? "0 s" : scaled(time.real(), scales);
}

std::string show(Bytes bytes) {
  static constexpr auto scales =
      std::to_array<Scale>({{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
  // Sizes near a threshold must stay distinct, so small ones are never rounded.
  if (bytes < mebibytes(1) && bytes.count() % 1024 != 0) return with_commas(bytes.count()) + " B";
  return scaled(bytes.real(), scales);
}

std::string show(Bandwidth bandwidth) {
  static constexpr auto scales =
      std::to_array<Scale>({{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}, {"PB/s", 1e15}});
  return scaled(bandwidth.bytes_per_s, scales);
}

std::string show(Rate rate) {
  static constexpr auto scales =
      std::to_array<Scale>({{"/s", 1}, {"k/s", 1e3}, {"M/s", 1e6}, {"G/s", 1e9}, {"T/s", 1e12}});
  return scaled(rate.per_s, scales);
}

std::string show(double number) { return fmt::format("{:g}", number); }
std::string show(std::int64_t number) { return std::to_string(number); }

}  // namespace fabrisim
