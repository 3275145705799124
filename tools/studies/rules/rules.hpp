#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "sim/units/units.hpp"

namespace fabrisim {

/// What times must share to be compared.
struct Circumstance {
  std::int64_t nodes = 0;
  std::int64_t ranks = 0;
  std::string communicator;

  bool operator<(const Circumstance& other) const {
    return std::tie(nodes, ranks, communicator) < std::tie(other.nodes, other.ranks, other.communicator);
  }
};

/// By operation, spelt as in "Allreduce", and by size.
using Curves = std::map<std::string, std::map<Bytes, Time>, std::less<>>;
using Timings = std::map<Circumstance, Curves>;

struct Violation {
  std::string rule;
  Circumstance circumstance;
  Bytes bytes;
  Time left;
  Time right;
};

struct Verdict {
  std::vector<Violation> violations;
  std::int64_t comparisons = 0;
  /// Rules that nothing could be compared for.
  std::vector<std::string> unchecked;
};

/// The twelve rules of mpiBench's analyser. A barrier has no size, and meets the other side's smallest.
Verdict check_rules(const Timings& timings);

/// Each operation whose time in `second` is more than `tolerance` above or below that in `first`, which is `left`.
Verdict compare_timings(const Timings& first, const Timings& second, double tolerance);

/// Repeated measurements are averaged.
Timings read_mpibench(const std::string& path, const std::function<void(const std::string&)>& warn);

}  // namespace fabrisim
