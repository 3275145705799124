#pragma once

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <vector>

/// What the simulator and its flow solver tell each other: lists of numbers. Times are in nanoseconds.
///   once:     each link's bytes a nanosecond
///   request:  how long to run at most, or -1; then for each new flow its id, bytes, count of links, and links
///   answer:   how long it ran; then the ids of the flows that ended
namespace fabrisim::flow_wire {

using Numbers = std::vector<double>;

inline void write(std::FILE* to, const Numbers& numbers) {
  const std::uint64_t count = numbers.size();
  if (std::fwrite(&count, sizeof count, 1, to) != 1 ||
      std::fwrite(numbers.data(), sizeof(double), count, to) != count || std::fflush(to) != 0) {
    throw std::runtime_error("the flow solver has stopped");
  }
}

/// Empty once the other side has gone.
inline Numbers read(std::FILE* from) {
  std::uint64_t count = 0;
  if (std::fread(&count, sizeof count, 1, from) != 1) return {};
  Numbers numbers(count);
  return std::fread(numbers.data(), sizeof(double), count, from) == count ? numbers : Numbers();
}

}  // namespace fabrisim::flow_wire
