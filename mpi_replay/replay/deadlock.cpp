#include "mpi_replay/replay/deadlock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t most_listed = 12;

RankId owner_of(const Unfinished& request) { return request.is_send ? request.key.source : request.key.receiver; }
RankId peer_of(const Unfinished& request) { return request.is_send ? request.key.receiver : request.key.source; }

std::string tag_of(const MatchKey& key) {
  if (is_collective_context(key.context_id)) return "";
  const std::string tag =
      key.tag == any_tag ? ", any tag" : fmt::format(", tag {}", static_cast<std::uint32_t>(key.tag));
  return key.context_id == 0 ? tag : fmt::format("{}, communicator {}", tag, key.context_id / 2);
}

/// The wait-for graph: which sends and receives hold up each blocked rank, and so which ranks it waits for.
class WaitGraph {
 public:
  WaitGraph(const std::vector<BlockedRank>& blocked, std::vector<Unfinished> requests) {
    sort_by_key(requests);
    for (const BlockedRank& rank : blocked) ranks_[rank.rank].blocked = &rank;
    for (const Unfinished& request : requests) {
      const auto owner = ranks_.find(owner_of(request));
      if (owner == ranks_.end()) continue;
      const BlockedRank& waiter = *owner->second.blocked;
      if (waiter.operation.kind != OpKind::wait_for_any && request.done != waiter.awaited) continue;
      owner->second.waits.push_back(request);
      if (request.over_eager_limit) largest_waiting_ = std::max(largest_waiting_, request.bytes);
    }
  }

  [[nodiscard]] Bytes largest_waiting() const { return largest_waiting_; }

  /// Follows first waits from the lowest rank that leads to a cycle; empty if all lead to ranks that have ended.
  [[nodiscard]] std::vector<RankId> cycle() const {
    std::map<RankId, RankId> visited_from;
    for (const auto& [start, state] : ranks_) {
      std::vector<RankId> path;
      RankId rank = start;
      for (; ranks_.contains(rank) && visited_from.emplace(rank, start).second; rank = next_after(rank))
        path.push_back(rank);
      if (const auto again = std::find(path.begin(), path.end(), rank); again != path.end()) return {again, path.end()};
    }
    return {};
  }

  [[nodiscard]] bool waits_for_ended(RankId rank) const { return !ranks_.contains(next_after(rank)); }

  [[nodiscard]] std::string line(RankId rank, const WorkloadInfo& workload) const {
    const Rank& state = ranks_.at(rank);
    std::vector<std::string> waits;
    for (const Unfinished& request : std::span(state.waits).first(std::min<std::size_t>(state.waits.size(), 3))) {
      const RankId peer = peer_of(request);
      std::string who = peer == any_source ? "any rank" : fmt::format("rank {}", peer);
      if (peer != any_source && !ranks_.contains(peer)) who += " (which has ended)";
      waits.push_back(request.is_send ? fmt::format("to send {} to {}{}", show(request.bytes), who, tag_of(request.key))
                                      : fmt::format("for a message from {}{}", who, tag_of(request.key)));
    }
    if (const Operation& call = state.blocked->operation; waits.empty()) {
      waits.push_back(call.kind == OpKind::one_sided ? fmt::format("for a lock at rank {}", call.peer)
                                                     : "for the other members");
    }
    if (state.waits.size() > waits.size())
      waits.push_back(fmt::format("and {} more", state.waits.size() - waits.size()));
    return fmt::format("\n  rank {} waits in {} {}", rank, workload.call_names[state.blocked->operation.call],
                       join(waits, "; "));
  }

 private:
  struct Rank {
    const BlockedRank* blocked = nullptr;
    std::vector<Unfinished> waits;
  };

  [[nodiscard]] RankId next_after(RankId rank) const {
    for (const Unfinished& request : ranks_.at(rank).waits) {
      if (ranks_.contains(peer_of(request))) return peer_of(request);
    }
    return any_source;
  }

  std::map<RankId, Rank> ranks_;
  Bytes largest_waiting_;
};

std::string cycle_line(const std::vector<RankId>& cycle) {
  if (cycle.empty()) return "\nThere is no cycle of named ranks: they wait for ranks that have ended, or for any rank.";
  std::string line = "\nThe cycle: ";
  for (std::size_t i = 0; i < std::min(cycle.size(), most_listed); ++i) line += fmt::format("rank {} -> ", cycle[i]);
  if (cycle.size() > most_listed) line += fmt::format("({} more) -> ", cycle.size() - most_listed);
  return line + fmt::format("rank {}", cycle.front());
}

}  // namespace

std::string describe_message(const Unfinished& message) {
  return fmt::format("{} from rank {} to rank {}{}", show(message.bytes), message.key.source, message.key.receiver,
                     tag_of(message.key));
}

void sort_by_key(std::vector<Unfinished>& messages) {
  const auto order = [](const Unfinished& m) {
    return std::tuple(m.key.receiver, m.key.source, m.key.context_id, m.key.tag, m.is_send, m.bytes);
  };
  std::sort(messages.begin(), messages.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
}

Deadlock diagnose_deadlock(const WorkloadInfo& workload, const std::vector<BlockedRank>& blocked,
                           const CommunicationLibrary& library) {
  const WaitGraph graph(blocked, library.unfinished());
  const std::vector<RankId> cycle = graph.cycle();
  // The ranks at the root of the trouble come first.
  std::vector<RankId> listed(cycle.begin(),
                             cycle.begin() + static_cast<std::ptrdiff_t>(std::min(cycle.size(), most_listed)));
  for (const bool roots_only : {true, false}) {
    for (const BlockedRank& rank : blocked) {
      if (listed.size() == most_listed || (roots_only && !graph.waits_for_ended(rank.rank))) continue;
      if (std::find(listed.begin(), listed.end(), rank.rank) == listed.end()) listed.push_back(rank.rank);
    }
  }
  std::string report =
      fmt::format("deadlock: {} of {} can never go on", blocked.size(), counted(workload.ranks, "rank"));
  for (const RankId rank : listed) report += graph.line(rank, workload);
  if (blocked.size() > listed.size()) report += fmt::format("\n  and {} more", blocked.size() - listed.size());
  report += cycle_line(cycle);

  std::vector<Unfinished> unreceived = library.unreceived();
  sort_by_key(unreceived);
  if (cycle.empty() && !unreceived.empty()) {
    report += fmt::format("\nNobody received {}, such as {}.", counted(std::ssize(unreceived), "message"),
                          describe_message(unreceived.front()));
  }
  if (!workload.disagreement.empty()) report += "\n" + workload.disagreement;
  if (!workload.incomplete.empty()) report += "\nThe trace lacks some calls' traffic, which may be the cause.";
  if (workload.format == "simgrid" && workload.calls.contains("MPI_Sendrecv")) {
    report += "\nSimGrid's format loses the tags of MPI_Sendrecv, so those match only each other and tag 0.";
  }
  for (const std::string& sentence : workload.approximations)
    report += "\nReplay differs from the recorded run: " + sentence;
  return {report, graph.largest_waiting()};
}

}  // namespace fabrisim
