#include "mpi_replay/scaling/loop_nest.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "mpi_replay/trace/main_loops.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim::scaling {
namespace {

double seconds_in(const RecordedStep& step) {
  double seconds = 0;
  for (const auto* const work : {&step.early, &step.work, &step.overlap}) {
    for (const auto& [kind, amount] : *work) seconds += kind.in_seconds(amount);
  }
  return seconds;
}

/// Stretches of steps, each as its number among the `sums`.
using Stretches = std::vector<std::span<const std::uint32_t>>;

class Nester {
 public:
  /// `sequence` has each of the `steps` as its number among the `sums`. All stretches are parts of it.
  Nester(const std::vector<RecordedStep>& steps, const std::vector<std::uint32_t>& sequence,
         std::vector<RecordedStep>& sums, std::span<const Census> recordings)
      : steps_(steps), sequence_(sequence), sums_(sums), recordings_(recordings) {}

  /// The body of a loop whose iterations these are.
  std::vector<Nested> body_of(const Stretches& iterations, std::int64_t runs) {
    std::vector<Nested> body;
    for (const std::vector<std::uint32_t>& cycle : cycles_in(iterations)) {
      if (const auto before = take_work_before(cycle[0], iterations)) body.push_back({before->runs, *before});
      if (cycle.size() == 1) {
        body.push_back({sums_[cycle[0]].runs, sums_[cycle[0]]});
        continue;
      }
      const std::uint32_t usual = head_of(cycle);
      const std::uint32_t head = outer_step(cycle, usual).value_or(usual);
      const Stretches inner = split_at(head, head != usual && head != cycle[0], cycle, iterations);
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

  /// Whether in each recording `inner` runs a whole number of times for each run of `outer`, which grows with the
  /// ranks.
  [[nodiscard]] bool follows_ranks(const RecordedStep& inner, const RecordedStep& outer) const {
    if (inner.parts.empty() || outer.parts.empty() || outer.runs < 4 || inner.runs % outer.runs != 0) return false;
    std::vector<double> counts;
    for (const Census& census : recordings_) {
      const double count = census.calls_of(inner.kind()).value_or(0) / census.calls_of(outer.kind()).value_or(1);
      if (count < 1 || std::abs(count - std::round(count)) > 1e-9) return false;
      counts.push_back(count);
    }
    return counts.back() > counts.front();
  }

  /// A step whose count follows the ranks is an inner loop, however many of the calls it has. Returns the first or the
  /// last step of the loop around it.
  [[nodiscard]] std::optional<std::uint32_t> outer_step(const std::vector<std::uint32_t>& cycle,
                                                        std::uint32_t inner) const {
    std::optional<std::uint32_t> outer;
    for (const std::uint32_t step : cycle) {
      const std::int64_t runs = sums_[step].runs;
      if (runs == sums_[inner].runs || !follows_ranks(sums_[inner], sums_[step])) continue;
      if (!outer || runs > sums_[*outer].runs || (runs == sums_[*outer].runs && outer != cycle[0])) outer = step;
    }
    return outer;
  }

  /// What is computed before a loop comes with its first call, but must not follow its count. If the step's first run
  /// in each stretch has far more than its others, this moves the excess to a step of its own.
  std::optional<RecordedStep> take_work_before(std::uint32_t step, const Stretches& stretches) {
    RecordedStep firsts{.runs = 0};
    RecordedStep others{.runs = 0};
    for (const auto stretch : stretches) {
      RecordedStep* to = &firsts;
      for (const std::uint32_t& own : stretch) {
        if (own == step) std::exchange(to, &others)->add(steps_[static_cast<std::size_t>(&own - sequence_.data())]);
      }
    }
    RecordedStep& sum = sums_[step];
    if (2 * sum.runs < 3 * firsts.runs) return std::nullopt;
    const double share = static_cast<double>(firsts.runs) / static_cast<double>(others.runs);
    RecordedStep before{.role = sum.role, .runs = firsts.runs};
    RecordedStep rest = sum;
    for (const auto place : {&RecordedStep::early, &RecordedStep::work}) {
      for (auto& [kind, amount] : rest.*place) {
        const double excess = std::clamp((firsts.*place)[kind] - share * (others.*place)[kind], 0.0, amount);
        before.work[kind] += excess;
        amount -= excess;
      }
    }
    if (seconds_in(before) <= std::max(0.5 * seconds_in(firsts), 0.05 * seconds_in(sum))) return std::nullopt;
    sum = rest;
    return before;
  }

  /// Each piece starts with the `head`, or `ends` with it.
  static Stretches split_at(std::uint32_t head, bool ends, const std::vector<std::uint32_t>& cycle,
                            const Stretches& stretches) {
    const std::set<std::uint32_t> members(cycle.begin(), cycle.end());
    Stretches pieces;
    for (const auto stretch : stretches) {
      auto start = std::ranges::find_if(stretch, [&](std::uint32_t step) { return members.contains(step); });
      while (start != stretch.end() && members.contains(*start)) {
        auto end = start + 1;
        while (end != stretch.end() && members.contains(*end) && *(ends ? end - 1 : end) != head) ++end;
        pieces.emplace_back(start, end);
        start = end;
      }
    }
    return pieces;
  }

  const std::vector<RecordedStep>& steps_;
  const std::vector<std::uint32_t>& sequence_;
  std::vector<RecordedStep>& sums_;
  std::span<const Census> recordings_;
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

std::vector<Nested> nest_loops(const std::vector<RecordedStep>& steps, std::span<const Census> recordings) {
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
  // A step to all peers has run once when it has reached them all, also if it took them one at a time.
  for (RecordedStep& sum : sums) {
    if (sum.parts.empty() || sum.kind().pattern != TrafficKind::Pattern::to_all) continue;
    double messages = 0;
    for (const auto& [part, count] : sum.parts) messages += count;
    const auto peers = static_cast<double>(recordings.back().job->roles[sum.role].members.size() - 1);
    sum.in_turn = messages < 1.5 * static_cast<double>(sum.runs);
    sum.runs = std::clamp<std::int64_t>(std::llround(messages / peers), 1, sum.runs);
  }

  std::vector<Nested> program;
  for (std::size_t phase = 0; phase + 1 < edges.size(); ++phase) {
    const std::span<const std::uint32_t> own(sequence.begin() + edges[phase], sequence.begin() + edges[phase + 1]);
    if (own.empty()) continue;
    if (phase % 2 == 1) {
      for (Nested& item : Nester(steps, sequence, sums, recordings).body_of({own}, 1))
        program.push_back(std::move(item));
    } else {
      for (std::uint32_t step = own.front(); step <= std::ranges::max(own); ++step)
        program.push_back({sums[step].runs, sums[step]});
    }
  }
  return program;
}

}  // namespace fabrisim::scaling
