#include "protocols/repeats/varied_loops.hpp"

#include <algorithm>
#include <set>

namespace fabrisim {
namespace {

std::vector<RankLoop> loops_by_shape(const ItemReader& next) {
  std::vector<RankLoop> loops = find_rank_loops([&](LoopItem& item) {
    if (!next(item)) return false;
    item.fingerprint = item.shape;
    return true;
  });
  std::erase_if(loops, [](const RankLoop& loop) { return loop.iterations < least_varied_iterations; });
  // The first iteration's says nothing of the others.
  for (RankLoop& loop : loops) loop.balance = 0;
  return loops;
}

/// Whether these items wait for all that they start, and for nothing else.
bool is_closed(std::span<const LoopItem> items) {
  std::multiset<std::uint32_t> open;
  for (const LoopItem& item : items) {
    if (item.opens > 0) open.insert(item.request);
    if (item.opens == LoopItem::waits_for_all) open.clear();
    if (item.opens == -1 && open.erase(item.request) == 0) return false;
  }
  return open.empty();
}

/// Follows one rank through a loop, and adds to each iteration's balance. The search may have put the loop's start
/// within an iteration, so it is moved on to the first that is closed. Returns false if there is none.
bool add_balances(const ItemReader& next, std::int64_t& position, LoopBody& body, std::span<std::uint64_t> balances) {
  std::vector<LoopItem> first(std::size_t{2} * body.length);
  for (; position < body.start; ++position) next(first[0]);
  for (LoopItem& item : first) next(item);
  position += std::ssize(first);
  std::size_t at = 0;
  while (at < body.length && !is_closed(std::span(first).subspan(at, body.length))) ++at;
  if (at == body.length) return false;
  // No request is open between iterations, so none needs a new number.
  body = {body.start + static_cast<std::int64_t>(at), body.length};
  for (std::uint64_t& balance : balances) {
    for (std::uint32_t index = 0; index < body.length; ++index) {
      if (at == first.size()) {
        next(first[--at]);
        ++position;
      }
      balance += first[at++].balance;
    }
  }
  return true;
}

}  // namespace

std::vector<JobLoop> find_varied_loops(std::uint32_t ranks, const std::function<ItemReader(RankId)>& items_of) {
  std::vector<JobLoop> loops = find_job_loops(ranks, [&](RankId rank) { return loops_by_shape(items_of(rank)); });
  if (loops.empty()) return loops;
  std::vector<std::vector<std::uint64_t>> balances;
  for (JobLoop& loop : loops) {
    loop.varies_peers = true;
    balances.emplace_back(--loop.iterations);
  }
  for (RankId rank = 0; rank < ranks; ++rank) {
    const ItemReader next = items_of(rank);
    std::int64_t position = 0;
    for (std::size_t i = 0; i < loops.size(); ++i) {
      if (!add_balances(next, position, loops[i].by_rank[rank], balances[i])) loops[i].varies_peers = false;
    }
  }
  std::vector<JobLoop> sound;
  for (std::size_t i = 0; i < loops.size(); ++i) {
    if (loops[i].varies_peers && std::ranges::count(balances[i], 0) == loops[i].iterations)
      sound.push_back(std::move(loops[i]));
  }
  return sound;
}

}  // namespace fabrisim
