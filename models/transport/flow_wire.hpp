#pragma once

#include <cstdint>
#include <istream>
#include <ostream>
#include <stdexcept>
#include <vector>

/// What the simulator and its flow solver tell each other: lists of numbers. Times are in nanoseconds.
///   once:     each link's bytes a nanosecond
///   request:  how long to run at most, or -1; then for each new flow its id, bytes, count of links, and links
///   answer:   how long it ran; then the ids of the flows that ended
namespace fabrisim::flow_wire {

using Numbers = std::vector<double>;

inline void write(std::ostream& to, const Numbers& numbers) {
  const std::uint64_t count = numbers.size();
  to.write(reinterpret_cast<const char*>(&count), sizeof count);
  to.write(reinterpret_cast<const char*>(numbers.data()), static_cast<std::streamsize>(count * sizeof(double)));
  if (!to.flush()) throw std::runtime_error("the flow solver has stopped");
}

/// Empty once the other side has gone.
inline Numbers read(std::istream& from) {
  std::uint64_t count = 0;
  if (!from.read(reinterpret_cast<char*>(&count), sizeof count)) return {};
  Numbers numbers(count);
  from.read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(count * sizeof(double)));
  return from ? numbers : Numbers();
}

}  // namespace fabrisim::flow_wire
