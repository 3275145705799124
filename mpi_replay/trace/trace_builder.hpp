#pragma once

#include <map>
#include <string_view>

#include "mpi_replay/trace/prepared_trace.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// What every trace reader fills in, whatever its format. The reader defines communicators here, writes each rank's
/// operations through a RankLog, and calls `finish` to get the Workload.
class TraceBuilder {
 public:
  TraceBuilder(const std::string& path, std::string format, std::int64_t ranks);

  [[nodiscard]] std::uint32_t ranks() const { return info_.ranks; }
  OperationStore& store() { return store_; }

  CommunicatorId add_communicator(Communicator communicator);
  /// The rank's MPI_COMM_SELF.
  CommunicatorId self_communicator(RankId rank);
  [[nodiscard]] const Communicator& communicator(CommunicatorId id) const { return info_.communicators[id]; }
  /// A world rank's rank within a communicator. Throws InputError if it is not a member.
  [[nodiscard]] std::uint32_t position_in(CommunicatorId id, RankId rank) const;

  /// `name` is spelt as in "MPI_Send".
  CallId call_id(std::string_view name);
  SiteId site_id(const std::string& site);
  void count_call(CallId call) { ++calls_[call]; }
  /// `since_last` is the time since the rank's previous call if that was a failed poll too, and otherwise 0.
  void count_failed_poll(Time since_last);
  /// Lists calls whose traffic cannot be replayed.
  void lose(CallId call, std::string_view reason, std::int64_t calls = 1);
  /// Adds a sentence to the result's list of approximations.
  void approximate(std::string_view sentence);
  /// Call it once for each rank, if the trace has times.
  void add_recorded_time(Time compute, Time in_mpi);
  /// Several threads of a rank call MPI.
  void note_threads();
  /// The format says whether each reduction's operator commutes, and gives each broadcast's datatype.
  void note_operators_and_datatypes() { info_.records_operators = info_.records_datatypes = true; }
  void note_ranks_per_core(double ranks) { info_.recorded_ranks_per_core = ranks; }
  /// Call it for each rank in order, if the trace names hosts.
  void add_host(const std::string& host);

  /// Runs `survey`, and returns the workload. All logs must be closed.
  std::unique_ptr<Workload> finish();

 private:
  WorkloadInfo info_;
  OperationStore store_;
  HashMap<std::uint32_t> positions_;
  HashMap<CommunicatorId> self_communicators_;
  std::map<std::string, CallId, std::less<>> call_ids_;
  std::map<std::string, SiteId> site_ids_;
  std::vector<std::int64_t> calls_;
  std::map<std::string, std::uint32_t> ranks_on_host_;
  std::string last_host_;
  std::int64_t failed_polls_ = 0;
};

}  // namespace fabrisim
