#include "tools/studies/rules/rules.hpp"

#include <array>
#include <cmath>
#include <optional>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::array rules{
    "Barrier < Bcast",     "Bcast < Gather",     "Gather < Allgather",         "Allgather < Alltoall",
    "Barrier < Allreduce", "Reduce < Allreduce", "Allreduce < Gather",         "Gather = Scatter",
    "Scan = Allreduce",    "Scan = Exscan",      "Allreduce < Reduce + Bcast", "Allgather < Gather + Bcast"};

std::optional<Time> time_of(const Curves& curves, std::string_view operation, Bytes bytes) {
  const auto curve = curves.find(operation);
  if (curve == curves.end()) return std::nullopt;
  const auto point = operation == "Barrier" ? curve->second.begin() : curve->second.find(bytes);
  return point == curve->second.end() ? std::nullopt : std::optional(point->second);
}

void check_rule(const char* rule, const Circumstance& circumstance, const Curves& curves, Verdict& verdict) {
  const auto words = split(rule, " +");
  const auto first_on_right = curves.find(words[2]);
  if (first_on_right == curves.end()) return;
  for (const auto& [bytes, time] : first_on_right->second) {
    const auto left = time_of(curves, words[0], bytes);
    const auto added = words.size() > 3 ? time_of(curves, words[3], bytes) : Time();
    if (!left || !added) continue;
    ++verdict.comparisons;
    const Time right = time + *added;
    const bool holds = words[1] == "<" ? *left < right : std::abs(left->real() - right.real()) <= 0.05 * right.real();
    if (!holds) verdict.violations.push_back({rule, circumstance, bytes, *left, right});
    if (words[0] == "Barrier") return;
  }
}

}  // namespace

Verdict check_timings(const Timings& timings) {
  Verdict verdict;
  for (const char* const rule : rules) {
    const std::int64_t before = verdict.comparisons;
    for (const auto& [circumstance, curves] : timings) check_rule(rule, circumstance, curves, verdict);
    if (verdict.comparisons == before) verdict.unchecked.emplace_back(rule);
  }
  return verdict;
}

Verdict compare_timings(const Timings& first, const Timings& second, double tolerance) {
  Verdict verdict;
  for (const auto& [circumstance, curves] : first) {
    const auto other = second.find(circumstance);
    if (other == second.end()) continue;
    for (const auto& [operation, curve] : curves) {
      for (const auto& [bytes, time] : curve) {
        const auto changed = time_of(other->second, operation, bytes);
        verdict.comparisons += changed ? 1 : 0;
        if (changed && std::abs(changed->real() - time.real()) > tolerance * time.real()) {
          verdict.violations.push_back({operation, circumstance, bytes, time, *changed});
        }
      }
    }
  }
  return verdict;
}

}  // namespace fabrisim
