#include "sim/units/units.hpp"

#include <cmath>

#include "sim/error.hpp"

namespace fabrisim {

Time from_seconds(double count) {
  if (std::isnan(count) || count < 0 || count > to_seconds(time_limit)) {
    throw InputError("a time of {:g} s is outside the limit of 0 to 30 days", count);
  }
  return Time(std::llround(count * 1e12));
}

Time within_limit(Time time) {
  if (time > time_limit) throw InputError("simulated time passes the limit of 30 days; replay a shorter part");
  return time;
}

}  // namespace fabrisim
