#include "mpi_replay/trace/main_loops.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sim/containers/hash_map.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

/// The latest three symbols.
struct Triple {
  std::array<LoopSymbol, 3> symbols{};
  std::int64_t seen = 0;

  /// Returns whether there are three.
  bool push(const LoopSymbol& symbol) {
    symbols = {symbols[1], symbols[2], symbol};
    return ++seen >= 3;
  }
  [[nodiscard]] std::uint64_t key(std::uint64_t LoopSymbol::*field) const {
    return hash_of(symbols[0].*field, symbols[1].*field, symbols[2].*field);
  }
};

/// By the symbols' numbers.
struct Stretch {
  std::int64_t first;
  std::int64_t end;
};

using SymbolReader = std::function<void(const std::function<void(const LoopSymbol&)>&)>;

std::vector<Stretch> recurring_stretches(const SymbolReader& read, Frequency& whole) {
  std::vector<Stretch> stretches;
  HashMap<std::array<std::int64_t, 2>> last_ends;
  Triple triple;
  read([&](const LoopSymbol& symbol) {
    whole = {whole.count + 1, whole.work + symbol.work};
    if (!triple.push(symbol)) return;
    auto& ends = last_ends[triple.key(&LoopSymbol::shape)];
    const auto [before_last, last] = std::exchange(ends, {ends[1], triple.seen});
    const auto [shorter, longer] = std::minmax({last - before_last, triple.seen - last});
    if (before_last == 0 || longer > 3 * shorter) return;
    Stretch joined{before_last - 3, triple.seen};
    for (; !stretches.empty() && stretches.back().end > joined.first; stretches.pop_back())
      joined.first = std::min(joined.first, stretches.back().first);
    stretches.push_back(joined);
  });
  return stretches;
}

/// What one stretch holds.
class StretchTally {
 public:
  void add(LoopSymbol symbol) {
    // The computing before the first call may be the start-up's.
    if (triple_.seen == 0) symbol.work = 0;
    if (first_two_.size() < 2) first_two_.push_back(symbol);
    work_ += symbol.work;
    if (!triple_.push(symbol)) return;
    count(by_shape_[triple_.key(&LoopSymbol::shape)], symbol);
    if (by_identity_.size() < most_identities) count(by_identity_[triple_.key(&LoopSymbol::identity)], symbol);
  }

  [[nodiscard]] bool is_major(const Frequency& whole) const {
    return 5 * triple_.seen >= whole.count || (work_ > 0 && 10 * work_ >= whole.work);
  }

  MainLoop close(std::int64_t end) {
    // The last iteration has all its triples if the first follows it.
    for (const LoopSymbol& symbol : first_two_) add(symbol);
    // Peers tell the exchanges of one iteration apart, unless they keep changing.
    const bool peers_vary = std::ssize(by_identity_) > triple_.seen / 3 || by_identity_.size() == most_identities;
    std::vector<Frequency> parts;
    for (const auto& [key, part] : peers_vary ? by_shape_ : by_identity_) parts.push_back(part);
    return {first_two_.front().position, end, iterations_among(parts)};
  }

 private:
  static constexpr std::size_t most_identities = 100'000;
  static void count(Frequency& part, const LoopSymbol& symbol) { part = {part.count + 1, part.work + symbol.work}; }

  Triple triple_;
  std::vector<LoopSymbol> first_two_;
  double work_ = 0;
  HashMap<Frequency> by_shape_;
  HashMap<Frequency> by_identity_;
};

}  // namespace

std::int64_t iterations_among(std::vector<Frequency> parts) {
  std::ranges::sort(parts, {}, [](const Frequency& part) { return std::pair(part.count, part.work); });
  Frequency whole;
  for (const Frequency& part : parts) whole = {whole.count + part.count, whole.work + (part.count > 2 ? part.work : 0)};
  Frequency rarer;
  std::int64_t iterations = 0;
  for (const Frequency& part : parts) {
    // Counts that differ by a little are those of one loop.
    const bool has_enough = 3 * rarer.count >= whole.count || (rarer.work > 0 && 3 * rarer.work >= whole.work);
    if (has_enough && part.count > iterations + std::max<std::int64_t>(1, iterations / 10)) break;
    rarer = {rarer.count + part.count, rarer.work + (part.count > 2 ? part.work : 0)};
    iterations = part.count;
  }
  std::map<std::int64_t, int> votes;
  for (const Frequency& part : parts)
    votes[-part.count] += part.count <= iterations && 10 * part.count >= 9 * iterations ? 1 : 0;
  return votes.empty() ? 0 : -std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::vector<MainLoop> find_main_loops(const SymbolReader& read, std::int64_t end) {
  Frequency whole;
  const std::vector<Stretch> stretches = recurring_stretches(read, whole);
  std::vector<MainLoop> loops;
  auto stretch = stretches.begin();
  StretchTally tally;
  std::int64_t number = 0;
  const auto close = [&](std::int64_t position) {
    if (stretch == stretches.end() || number != stretch->end) return;
    if (const MainLoop loop = tally.close(position); tally.is_major(whole) && loop.iterations > 3)
      loops.push_back(loop);
    tally = {};
    ++stretch;
  };
  read([&](const LoopSymbol& symbol) {
    close(symbol.position);
    if (stretch != stretches.end() && number >= stretch->first) tally.add(symbol);
    ++number;
  });
  close(end);
  return loops;
}

}  // namespace fabrisim
