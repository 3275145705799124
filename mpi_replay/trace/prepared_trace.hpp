#pragma once

#include "mpi_replay/trace/operation_store.hpp"
#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// What one member knew of a collective whose sizes are pooled. A call's row has one for each position.
struct PooledShare {
  Bytes own;
  Bytes received;
  /// The root's position plus one, or 0 if this member was not told.
  std::int64_t root = 0;
};
inline constexpr std::uint32_t root_unknown = ~std::uint32_t{0};

std::unique_ptr<Workload> make_prepared_trace(WorkloadInfo info, OperationStore store);

}  // namespace fabrisim
