#pragma once

#include <functional>
#include <set>

#include "mpi_replay/trace/workload.hpp"
#include "mpi_replay/workloads/model_file/grid.hpp"

/// Makes a model file from a few recordings of one program; docs/scaling.md has the method.
///
/// Nothing is aligned call by call, since real runs differ too much for that. The largest recording gives the steps and
/// their order, and every recording gives totals by call site, to which the laws are fitted.
namespace fabrisim::scaling {

using model_file::Direction;
using model_file::Grid;

/// A function and its call site, numbered alike in all recordings.
using CallerId = std::uint32_t;

class Callers {
 public:
  CallerId number(const std::string& function, const std::string& site);
  /// The site, or else the function.
  [[nodiscard]] const std::string& label(CallerId id) const {
    return names_[id].second.empty() ? names_[id].first : names_[id].second;
  }
  [[nodiscard]] const std::string& site(CallerId id) const { return names_[id].second; }

 private:
  std::map<std::pair<std::string, std::string>, CallerId> ids_;
  std::vector<std::pair<std::string, std::string>> names_;
};

/// Whether it moves data to one other rank. One-sided transfers count as messages to their target.
inline bool is_message(const Operation& operation, RankId rank) {
  const bool moves =
      operation.kind == OpKind::send || (operation.kind == OpKind::one_sided && moves_data(operation.rma));
  return moves && operation.peer != rank;
}

/// Ranks that make like calls.
struct Role {
  std::vector<RankId> members;
  /// Each caller's share of their calls.
  std::map<CallerId, double> calls{};
  /// It has no axes if their messages fit none.
  Grid grid{};
};

/// One recording, with who sends to whom.
struct RecordedJob {
  /// By sender and receiver.
  using Pairs = std::map<std::pair<RankId, RankId>, MessageCount>;

  RecordedJob(const Workload& its_trace, Callers& its_callers);

  [[nodiscard]] std::uint32_t ranks() const { return trace->info().ranks; }
  [[nodiscard]] CallerId caller_of(const Operation& operation) const;
  /// Shows the rank's operations in order, each with the stream that it came from.
  void read(RankId rank, const std::function<void(const Operation&, OperationStream&)>& see) const;

  const Workload* trace;
  Callers* callers;
  std::map<CallerId, Pairs> messages;
  /// By rank: its calls but waits and collectives of all ranks, by caller.
  std::vector<std::map<CallerId, double>> calls;
  /// The callers among those that only receive.
  std::set<CallerId> receivers;

  /// `assign_roles` fills these in.
  std::vector<Role> roles;
  std::vector<std::uint32_t> role_of;
  std::vector<std::uint32_t> position_of;

 private:
  mutable std::map<std::pair<CallId, SiteId>, CallerId> known_;
};

}  // namespace fabrisim::scaling
