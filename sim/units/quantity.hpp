#pragma once

#include <string>
#include <string_view>

#include "sim/units/units.hpp"

/// Quantities as people write them. A parser throws InputError with the cause; its caller adds the place.
namespace fabrisim {

Time parse_time(std::string_view text);
Bytes parse_bytes(std::string_view text);
Bandwidth parse_bandwidth(std::string_view text);
Rate parse_rate(std::string_view text);
/// A plain number, or a percentage as a fraction.
double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text);

std::string show(Time time);
inline std::string show_seconds(double count) { return show(from_seconds(count)); }
std::string show(Bytes bytes);
std::string show(Bandwidth bandwidth);
std::string show(Rate rate);
std::string show(double number);
std::string show(std::int64_t number);

}  // namespace fabrisim
