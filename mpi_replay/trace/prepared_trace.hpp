#pragma once

#include "mpi_replay/trace/operation_store.hpp"
#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// What one member recorded of a collective with `Sizes::pooled`. For each such call, the scratch file has a row of
/// these with one for each member.
struct PooledShare {
  Bytes own;
  Bytes received;
  /// The root's rank within the communicator plus one, or 0 if this member's record does not name it.
  std::int64_t root = 0;
};
inline constexpr std::uint32_t root_unknown = ~std::uint32_t{0};

/// The workload that replays a trace once it has been translated into operations. Ranks read them from the store
/// through small buffers.
std::unique_ptr<Workload> make_prepared_trace(WorkloadInfo info, OperationStore store);

}  // namespace fabrisim
