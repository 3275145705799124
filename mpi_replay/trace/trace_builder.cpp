#include "mpi_replay/trace/trace_builder.hpp"

#include <algorithm>
#include <limits>

#include "mpi_replay/trace/survey.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::uint32_t checked_ranks(const std::string& path, std::int64_t ranks) {
  if (ranks < 1) throw InputError("{}: the trace has no MPI ranks and no MPI calls; trace an MPI program", path);
  if (ranks > rank_limit) throw InputError("{}: {} ranks are past the limit of {}", path, ranks, rank_limit);
  return static_cast<std::uint32_t>(ranks);
}

}  // namespace

TraceBuilder::TraceBuilder(const std::string& path, std::string format, std::int64_t ranks)
    : store_(checked_ranks(path, ranks)) {
  info_.name = path;
  info_.format = std::move(format);
  info_.ranks = static_cast<std::uint32_t>(ranks);
  info_.communicators.push_back(Communicator::world(info_.ranks));
}

CommunicatorId TraceBuilder::add_communicator(Communicator communicator) {
  const auto id = static_cast<CommunicatorId>(info_.communicators.size());
  for (std::uint32_t position = 0; position < communicator.size(); ++position) {
    const RankId rank = communicator.member(position);
    if (rank >= ranks()) throw InputError("a communicator holds rank {}, but there are {}", rank, ranks());
    // Most large communicators copy the world's order, and so need no entries.
    if (rank != position) positions_.emplace(pack(id, rank), position);
  }
  info_.communicators.push_back(std::move(communicator));
  return id;
}

CommunicatorId TraceBuilder::self_communicator(RankId rank) {
  if (!self_communicators_.contains(rank)) self_communicators_[rank] = add_communicator(Communicator::of({rank}));
  return self_communicators_.at(rank);
}

std::uint32_t TraceBuilder::position_in(CommunicatorId id, RankId rank) const {
  if (rank < communicator(id).size() && communicator(id).member(rank) == rank) return rank;
  const auto found = positions_.find(pack(id, rank));
  if (found == positions_.end()) throw InputError("a call uses a communicator that the rank is not in");
  return found->second;
}

CallId TraceBuilder::call_id(std::string_view name) {
  if (const auto found = call_ids_.find(name); found != call_ids_.end()) return found->second;
  if (calls_.size() == std::numeric_limits<CallId>::max()) throw InputError("past the limit of 65,535 MPI functions");
  info_.call_names.emplace_back(name);
  calls_.push_back(0);
  return call_ids_[std::string(name)] = static_cast<CallId>(calls_.size() - 1);
}

SiteId TraceBuilder::site_id(const std::string& site) {
  const auto [known, is_new] = site_ids_.try_emplace(site);
  return is_new ? known->second = info_.add_site(site) : known->second;
}

void TraceBuilder::count_failed_poll(Time since_last) {
  ++failed_polls_;
  info_.recorded.between_polls_s += to_seconds(since_last);
}

void TraceBuilder::lose(CallId call, std::string_view reason, std::int64_t calls) {
  IncompleteCalls& lost = info_.incomplete[info_.call_names[call]];
  lost.calls += calls;
  info_.lacks_receives = info_.lacks_receives || lower(info_.call_names[call]).find("recv") != std::string::npos;
  if (lost.reason.empty()) lost.reason = reason;
}

void TraceBuilder::approximate(std::string_view sentence) {
  auto& sentences = info_.approximations;
  if (std::find(sentences.begin(), sentences.end(), sentence) == sentences.end()) sentences.emplace_back(sentence);
}

void TraceBuilder::add_recorded_time(Time compute, Time in_mpi) {
  RecordedTime& recorded = info_.recorded;
  recorded.longest = std::max(recorded.longest, compute + in_mpi);
  recorded.total_s += to_seconds(compute + in_mpi);
  recorded.in_mpi_s += to_seconds(in_mpi);
}

void TraceBuilder::note_threads() {
  info_.has_threads = true;
  approximate("Several threads of a rank call MPI; their calls are replayed on one core, in one order.");
}

void TraceBuilder::add_host(const std::string& host) {
  const std::uint32_t on_host = ++ranks_on_host_[host];
  if (on_host > 1 && host != last_host_) {
    approximate("The recorded hosts did not hold consecutive ranks; replay keeps only the number of ranks a node.");
  }
  last_host_ = host;
  info_.recorded_hosts.push_back(host);
  info_.recorded_ranks_per_node = std::max(info_.recorded_ranks_per_node, on_host);
}

std::unique_ptr<Workload> TraceBuilder::finish() {
  for (std::size_t call = 0; call < calls_.size(); ++call) {
    if (calls_[call] > 0) info_.calls[info_.call_names[call]] = calls_[call];
  }
  if (failed_polls_ > 0) {
    const double share = info_.recorded.share_between_polls();
    approximate("Polls that found nothing make progress, but take no time." +
                (share < 0.001
                     ? ""
                     : fmt::format(" {:.1f}% of the compute lies between such polls, and may have been waiting.",
                                   100 * share)));
  }
  for (const auto& [name, count] : info_.calls) {
    if (lower(name).find("buffer") != std::string::npos && name.find("attach") == std::string::npos)
      approximate(name + " does not wait for buffered sends to leave.");
  }
  if (info_.calls.contains("MPI_Win_sync")) {
    approximate(
        "The program calls MPI_Win_sync. If it waits so for a value in a window, the replay does not know for whom, "
        "and keeps only the recorded time between calls.");
  }
  survey(info_, store_);
  if (info_.calls.empty() && info_.incomplete.empty()) {
    throw InputError("{}: the trace has no MPI calls; record it with MPI events switched on", info_.name);
  }
  return std::make_unique<PreparedTrace>(std::move(info_), std::move(store_));
}

}  // namespace fabrisim
