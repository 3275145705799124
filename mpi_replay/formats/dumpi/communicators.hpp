#pragma once

#include <map>
#include <optional>

#include "mpi_replay/formats/dumpi/rank_file.hpp"
#include "mpi_replay/trace/trace_builder.hpp"

namespace fabrisim::dumpi {

/// Nothing for MPI_COMM_NULL, or for a communicator whose members cannot be told.
using MaybeCommunicator = std::optional<CommunicatorId>;

/// What one rank's communicator handles stand for at some point of its run.
class Handles {
 public:
  Handles(TraceBuilder& builder, RankId rank) : builder_(&builder), rank_(rank) {}
  MaybeCommunicator find(std::int64_t handle);
  void bind(std::int64_t handle, MaybeCommunicator id) { bound_[handle] = id; }

 private:
  TraceBuilder* builder_;
  RankId rank_;
  std::map<std::int64_t, MaybeCommunicator> bound_;
};

/// Whether the call bears on communicators or groups, so that `resolve_communicators` needs it.
bool shapes_communicators(const Record& record);

/// Works out the members of every communicator. The trace has only each rank's private handles, so the constructor
/// calls of all ranks are matched with each other, as MPI would. `calls` has each rank's records that
/// `shapes_communicators`. The result has, for each rank and in order, what each of its constructors made, and the
/// group of each MPI_Win_post and MPI_Win_start.
std::vector<std::vector<MaybeCommunicator>> resolve_communicators(TraceBuilder& builder,
                                                                  const std::vector<std::vector<Record>>& calls);

}  // namespace fabrisim::dumpi
