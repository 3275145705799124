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

/// Whether `resolve_communicators` needs this call.
bool shapes_communicators(const Record& record);

/// Handles are private to a rank, so membership is rebuilt by playing every rank's constructors against each other.
/// Takes each rank's calls that shape communicators; returns in order what each of its constructors made, and the
/// group of each MPI_Win_post and MPI_Win_start.
std::vector<std::vector<MaybeCommunicator>> resolve_communicators(TraceBuilder& builder,
                                                                  const std::vector<std::vector<Record>>& calls);

}  // namespace fabrisim::dumpi
