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
class PreparedTrace final : public Workload {
 public:
  PreparedTrace(WorkloadInfo info, OperationStore store) : Workload(std::move(info)), store_(std::move(store)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override { return open_one_of(1); }
  [[nodiscard]] std::unique_ptr<OperationStream> open_one_of(std::uint32_t copies) const override;
  [[nodiscard]] std::uint64_t fingerprint() const override;

  [[nodiscard]] const OperationStore& store() const { return store_; }
  /// The trace cannot be used afterwards.
  OperationStore take_store() { return std::move(store_); }

 private:
  OperationStore store_;
};

}  // namespace fabrisim
