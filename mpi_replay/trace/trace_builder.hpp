#pragma once

#include <map>
#include <string_view>

#include "mpi_replay/trace/prepared_trace.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// The most ranks in a trace or a generator.

/// What a reader fills to prepare a trace. Each rank's operations go through a RankLog.
class TraceBuilder {
 public:
  TraceBuilder(const std::string& path, std::string format, std::int64_t ranks);

  [[nodiscard]] std::uint32_t ranks() const { return info_.ranks; }
  OperationStore& store() { return store_; }

  CommunicatorId add_communicator(Communicator communicator);
  CommunicatorId self_communicator(RankId rank);
  [[nodiscard]] const Communicator& communicator(CommunicatorId id) const { return info_.communicators[id]; }
  /// Throws InputError if the rank is not a member.
  [[nodiscard]] std::uint32_t position_in(CommunicatorId id, RankId rank) const;

  /// `name` is spelt as in "MPI_Send".
  CallId call_id(std::string_view name);
  void count_call(CallId call) { ++calls_[call]; }
  /// `since_last` is 0 unless the rank's previous call was one too.
  void count_failed_poll(Time since_last);
  /// Lists calls whose traffic cannot be replayed.
  void lose(CallId call, std::string_view reason, std::int64_t calls = 1);
  void approximate(std::string_view sentence);
  /// Call it once for each rank, if the trace has times.
  void add_recorded_time(Time compute, Time in_mpi);
  /// Several threads of a rank call MPI.
  void note_threads();
  /// The format says whether each reduction's operator commutes, and gives each broadcast's datatype.
  void note_operators_and_datatypes() { info_.records_operators = info_.records_datatypes = true; }
  /// Call it for each rank in order, if the trace names hosts.
  void add_host(const std::string& host);

  /// Settles what needs every rank's operations. All logs must be closed.
  std::unique_ptr<Workload> finish();

 private:
  WorkloadInfo info_;
  OperationStore store_;
  HashMap<std::uint32_t> positions_;
  HashMap<CommunicatorId> self_communicators_;
  std::map<std::string, CallId, std::less<>> call_ids_;
  std::vector<std::int64_t> calls_;
  std::map<std::string, std::uint32_t> ranks_on_host_;
  std::string last_host_;
  std::int64_t failed_polls_ = 0;
};

}  // namespace fabrisim
