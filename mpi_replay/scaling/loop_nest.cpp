#include "mpi_replay/scaling/loop_nest.hpp"

#include <numeric>
#include <span>

#include "mpi_replay/trace/main_loops.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim::scaling {
namespace {

double seconds_in(const RecordedStep& step) {
  double seconds = 0;
  for (const auto* const work : {&step.work, &step.overlap}) {
    for (const auto& [kind, amount] : *work) seconds += kind.in_seconds(amount);
  }
  return seconds;
}

/// Stretches of steps, each as its number among the `sums`.
using Stretches = std::vector<std::span<const std::uint32_t>>;

class Nester {
 public:
  explicit Nester(const std::vector<RecordedStep>& sums) : sums_(sums) {}

  /// The body of a loop whose iterations these are.
  [[nodiscard]] std::vector<Nested> body_of(const Stretches& iterations, std::int64_t runs) const {
    std::vector<Nested> body;
    for (const std::vector<std::uint32_t>& cycle : cycles_in(iterations)) {
      if (cycle.size() == 1) {
        body.push_back({sums_[cycle[0]].runs, sums_[cycle[0]]});
        continue;
      }
      const std::uint32_t head = head_of(cycle);
      const Stretches inner = split_at(head, cycle, iterations);
      // One that hardly ever goes round twice is no loop.
      const bool is_loop = 2 * sums_[head].runs >= 3 * runs;
      std::vector<Nested> steps = body_of(inner, is_loop ? sums_[head].runs : runs);
      if (is_loop) steps = {{sums_[head].runs, {}, steps}};
      body.insert(body.end(), steps.begin(), steps.end());
    }
    return body;
  }

 private:
  /// The strongly connected components of what follows what, in an order that fits all stretches.
  static std::vector<std::vector<std::uint32_t>> cycles_in(const Stretches& stretches) {
    std::vector<std::uint32_t> steps;
    std::map<std::uint32_t, std::set<std::uint32_t>> earlier;
    for (const auto stretch : stretches) {
      for (std::size_t at = 0; at < stretch.size(); ++at) {
        if (earlier[stretch[at]].insert(stretch[at]).second) steps.push_back(stretch[at]);
        if (at > 0) earlier[stretch[at]].insert(stretch[at - 1]);
      }
    }
    for (const std::uint32_t between : steps) {
      for (auto& [step, own] : earlier) {
        if (step != between && own.contains(between)) own.insert(earlier[between].begin(), earlier[between].end());
      }
    }
    std::ranges::stable_sort(steps, {}, [&](std::uint32_t step) { return earlier[step].size(); });
    std::vector<std::vector<std::uint32_t>> cycles;
    for (const std::uint32_t step : steps) {
      auto cycle = std::ranges::find_if(cycles, [&](const auto& other) { return earlier[other[0]] == earlier[step]; });
      (cycle == cycles.end() ? cycles.emplace_back() : *cycle).push_back(step);
    }
    return cycles;
  }

  /// The first step that runs about once in each iteration.
  [[nodiscard]] std::uint32_t head_of(const std::vector<std::uint32_t>& cycle) const {
    std::vector<Frequency> parts;
    parts.reserve(cycle.size());
    for (const std::uint32_t step : cycle) parts.push_back({sums_[step].runs, seconds_in(sums_[step])});
    const std::int64_t iterations = iterations_among(parts);
    return *std::ranges::find(cycle, iterations, [&](std::uint32_t step) { return sums_[step].runs; });
  }

  static Stretches split_at(std::uint32_t head, const std::vector<std::uint32_t>& cycle, const Stretches& stretches) {
    const std::set<std::uint32_t> members(cycle.begin(), cycle.end());
    Stretches pieces;
    for (const auto stretch : stretches) {
      auto start = std::ranges::find_if(stretch, [&](std::uint32_t step) { return members.contains(step); });
      while (start != stretch.end() && members.contains(*start)) {
        const auto end = std::find_if(start + 1, stretch.end(),
                                      [&](std::uint32_t step) { return step == head || !members.contains(step); });
        pieces.emplace_back(start, end);
        start = end;
      }
    }
    return pieces;
  }

  const std::vector<RecordedStep>& sums_;
};

/// Each step's symbol within its phase, coarse for those that are too rare to keep.
std::vector<std::uint64_t> symbols_of(const std::vector<RecordedStep>& steps, const std::vector<std::int64_t>& edges) {
  std::vector<std::array<std::uint64_t, 2>> both;
  std::map<std::array<std::uint64_t, 2>, std::int64_t> counts;
  for (const RecordedStep& step : steps) {
    const auto phase = std::ranges::upper_bound(edges, std::ssize(both)) - edges.begin();
    ++counts[both.emplace_back(std::array{hash_of(phase, step.symbol(false)), hash_of(phase, step.symbol(true))})];
  }
  std::int64_t rare = 0;
  for (; rare < std::ssize(steps); rare = 2 * rare + 1) {
    std::set<std::uint64_t> kept;
    for (const auto& [symbols, count] : counts) kept.insert(symbols.at(count <= rare ? 1 : 0));
    if (kept.size() <= 120) break;
  }
  std::vector<std::uint64_t> symbols;
  symbols.reserve(both.size());
  for (const auto& own : both) symbols.push_back(own.at(counts[own] <= rare ? 1 : 0));
  return symbols;
}

}  // namespace

std::vector<Nested> nest_loops(const std::vector<RecordedStep>& steps) {
  const auto read = [&](const std::function<void(const LoopSymbol&)>& see) {
    for (std::int64_t at = 0; const RecordedStep& step : steps)
      see({step.symbol(false), step.symbol(false), seconds_in(step), at++});
  };
  std::vector<std::int64_t> edges{0};
  for (const MainLoop& loop : find_main_loops(read, std::ssize(steps)))
    edges.insert(edges.end(), {loop.first, loop.end});
  edges.push_back(std::ssize(steps));

  std::vector<RecordedStep> sums;
  std::vector<std::uint32_t> sequence;
  std::map<std::uint64_t, std::uint32_t> numbers;
  for (const std::uint64_t symbol : symbols_of(steps, edges)) {
    const auto [number, is_new] = numbers.try_emplace(symbol, sums.size());
    is_new ? sums.push_back(steps[sequence.size()]) : sums[number->second].add(steps[sequence.size()]);
    sequence.push_back(number->second);
  }

  std::vector<Nested> program;
  for (std::size_t phase = 0; phase + 1 < edges.size(); ++phase) {
    const std::span<const std::uint32_t> own(sequence.begin() + edges[phase], sequence.begin() + edges[phase + 1]);
    if (own.empty()) continue;
    if (phase % 2 == 1) {
      for (Nested& item : Nester(sums).body_of({own}, 1)) program.push_back(std::move(item));
    } else {
      for (std::uint32_t step = own.front(); step <= std::ranges::max(own); ++step)
        program.push_back({sums[step].runs, sums[step]});
    }
  }
  return program;
}

}  // namespace fabrisim::scaling
