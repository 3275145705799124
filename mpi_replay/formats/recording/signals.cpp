#include "mpi_replay/formats/recording/signals.hpp"

#include <algorithm>

namespace fabrisim::recorder {

std::optional<WorldCollective> WorldCollectives::see(const Entry& entry) {
  if (entry.kind == Kind::icollective) {
    const auto open = by_request_.extract(entry.request);
    return open.empty() ? std::nullopt : std::optional(open.mapped());
  }
  const bool blocks = entry.kind == Kind::collective || entry.kind == Kind::window_collective;
  // A constructor's members may not be known as it starts.
  if ((!blocks && entry.kind != Kind::icollective_request) || entry.tag == create_handle) return std::nullopt;
  const std::uint32_t communicator = ids_.spanning_world(entry.subject);
  if (communicator == nobody) return std::nullopt;
  const WorldCollective collective{communicator, ++started_[communicator]};
  if (blocks) return collective;
  by_request_[entry.request] = collective;
  return std::nullopt;
}

void Signals::see(std::uint32_t rank, const Entry& entry, WorldCollectives& collectives) {
  if (const auto ended = collectives.see(entry); ended && rank == 0) order_at_rank_0_.push_back(*ended);
  if (entry.kind == Kind::start) seen_by_rank_ = 0;
  if (entry.kind != Kind::signal) return;
  if (seen_by_rank_ == too_early_.size()) too_early_.emplace_back();
  auto& most = too_early_[seen_by_rank_++];
  for (const auto& [communicator, count] : collectives.started())
    most[communicator] = std::max(most[communicator], count);
}

void Signals::place() {
  auto next = order_at_rank_0_.begin();
  for (auto& most : too_early_) {
    next = std::find_if(next, order_at_rank_0_.end(),
                        [&](const WorldCollective& collective) { return collective.second > most[collective.first]; });
    if (next != order_at_rank_0_.end()) places_.insert(*next);
  }
}

}  // namespace fabrisim::recorder
