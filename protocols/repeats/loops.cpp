#include "protocols/repeats/loops.hpp"

#include <algorithm>
#include <utility>

#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

/// Items are searched so many at a time, so that memory does not grow with a trace.
constexpr std::size_t chunk_items = 65'536;

/// The least shift under which the items match themselves, by the prefix function of Knuth, Morris and Pratt.
std::size_t period_of(std::span<const LoopItem> items) {
  std::vector<std::uint32_t> border(items.size());
  for (std::uint32_t i = 1, matched = 0; i < items.size(); ++i) {
    while (matched > 0 && items[i].fingerprint != items[matched].fingerprint) matched = border[matched - 1];
    border[i] = matched += items[i].fingerprint == items[matched].fingerprint ? 1 : 0;
  }
  return items.size() - border.back();
}

class LoopSearch {
 public:
  explicit LoopSearch(const std::function<bool(LoopItem&)>& next) : next_(next) {}

  std::vector<RankLoop> run() {
    while (!ended_) {
      offset_ += std::ssize(items_) + beyond_ - (pending_ ? 1 : 0);
      items_.clear();
      beyond_ = 0;
      floor_ = 0;
      if (const auto first = std::exchange(pending_, std::nullopt)) items_.push_back(*first);
      for (LoopItem item; items_.size() < chunk_items && read(item);) items_.push_back(item);
      search(0, items_.size(), items_.size());
    }
    return std::move(found_);
  }

 private:
  bool read(LoopItem& item) {
    ended_ = ended_ || !next_(item);
    if (!ended_ && item.request != 0)
      item.fingerprint = hash_of(item.fingerprint, item.request - std::exchange(last_request_, item.request));
    return !ended_;
  }

  /// A loop that fills most of a range shows in its middle half. It may then reach beyond the range, up to `ceiling`.
  void search(std::size_t from, std::size_t to, std::size_t ceiling) {
    from = std::max(from, floor_);
    if (to < from + least_iterations) return;
    const std::size_t quarter = (to - from) / 4;
    std::size_t start = from + quarter;
    std::size_t end = to - quarter;
    const std::size_t length = period_of(std::span(items_).subspan(start, end - start));
    if (2 * length <= end - start) {
      const auto repeats = [&](std::size_t i) { return items_[i].fingerprint == items_[i + length].fingerprint; };
      while (start > floor_ && repeats(start - 1)) --start;
      while (end < ceiling && repeats(end - length)) ++end;
      const bool may_go_on = end == chunk_items && end - start >= 4 * length;
      if (may_go_on || end - start >= length * least_iterations) {
        search(from, start, start);
        add(start, end, length);
        search(end, to, ceiling);
        return;
      }
    }
    if (to - from < 8 * least_iterations) return;
    search(from, (from + to) / 2, ceiling);
    search((from + to) / 2, to, ceiling);
  }

  void add(std::size_t start, std::size_t end, std::size_t length) {
    floor_ = end;
    std::size_t items = end - start;
    for (LoopItem item; end == chunk_items && !pending_ && read(item); ++beyond_) {
      if (item.fingerprint == items_[start + items % length].fingerprint) {
        ++items;
      } else {
        pending_ = item;
      }
    }
    const auto body = std::span(items_).subspan(start, length);
    auto loop = loop_of(body, offset_ + static_cast<std::int64_t>(start), static_cast<std::int64_t>(items / length));
    if (!loop || loop->iterations < least_iterations) return;
    std::uint32_t lowest = ~std::uint32_t{0};
    std::uint32_t highest = 0;
    std::int64_t opened = 0;
    for (std::size_t i = start; i < start + length; ++i) {
      opened += items_[i].opens;
      if (items_[i].request == 0) continue;
      lowest = std::min(lowest, items_[i].request);
      highest = std::max(highest, items_[i].request);
      loop->body.request_step = items_[i + length].request - items_[i].request;
    }
    loop->body.first_request = lowest;
    // Requests can be renumbered across a jump only if each iteration waits for those of the last few.
    const std::uint64_t step = loop->body.request_step;
    if (step != 0 && (opened != 0 || highest - lowest >= 4 * step)) return;
    found_.push_back(*loop);
  }

  const std::function<bool(LoopItem&)>& next_;
  std::vector<LoopItem> items_;
  /// The number of the chunk's first item, and how many were read beyond it to follow a loop.
  std::int64_t offset_ = 0;
  std::int64_t beyond_ = 0;
  /// The last of those, which ended the loop.
  std::optional<LoopItem> pending_;
  /// The end of the latest loop in the chunk.
  std::size_t floor_ = 0;
  std::uint32_t last_request_ = 0;
  bool ended_ = false;
  std::vector<RankLoop> found_;
};

}  // namespace

std::uint64_t balance_of(const MatchKey& key) { return hash_of(key.receiver, key.source, key.context_id, key.tag); }

std::optional<RankLoop> loop_of(std::span<const LoopItem> iteration, std::int64_t start, std::int64_t iterations) {
  RankLoop loop{{start, static_cast<std::uint32_t>(iteration.size())}, iterations};
  loop.is_joined = !iteration.empty() && (iteration.front().joins_all || iteration.back().joins_all);
  std::int64_t opened = 0;
  bool only_waits = true;
  for (const LoopItem& item : iteration) {
    loop.balance += item.balance;
    opened += item.opens;
    only_waits = only_waits && item.opens < 0 && item.balance == 0;
  }
  // Calls that are only started take no time of their own, and their pace says nothing.
  return opened > 0 || only_waits ? std::nullopt : std::optional(loop);
}

std::vector<RankLoop> find_rank_loops(const std::function<bool(LoopItem&)>& next) { return LoopSearch(next).run(); }

std::vector<JobLoop> find_job_loops(std::uint32_t ranks, const std::function<std::vector<RankLoop>(RankId)>& loops_of) {
  struct Candidate {
    JobLoop loop;
    std::uint64_t balance;
  };
  std::vector<Candidate> candidates;
  for (const RankLoop& own : loops_of(0))
    candidates.push_back({{own.iterations, {own.body}, false, own.is_joined}, own.balance});
  for (RankId rank = 1; rank < ranks && !candidates.empty(); ++rank) {
    const std::vector<RankLoop> all = loops_of(rank);
    auto next = all.begin();
    for (Candidate& candidate : candidates) {
      // A loop's first and last iterations may differ on some ranks.
      const auto own = std::find_if(next, all.end(), [&](const RankLoop& loop) {
        return std::abs(loop.iterations - candidate.loop.iterations) <= 2;
      });
      if (own == all.end()) continue;
      next = own + 1;
      candidate.loop.iterations = std::min(candidate.loop.iterations, own->iterations);
      candidate.loop.by_rank.push_back(own->body);
      candidate.loop.is_joined = candidate.loop.is_joined && own->is_joined;
      candidate.balance += own->balance;
    }
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.loop.by_rank.size() <= rank; });
  }
  std::vector<JobLoop> loops;
  for (Candidate& candidate : candidates) {
    if (candidate.balance == 0) loops.push_back(std::move(candidate.loop));
  }
  return loops;
}

}  // namespace fabrisim
