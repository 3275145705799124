#pragma once

#include "sim/engine/window_engine.hpp"

namespace fabrisim {

/// The processes that share a run or a study, like an MPI communicator; `fabrisim-mpi` implements it. All of them make
/// the same calls in the same order.
class ProcessGroup : public Pinned {
 public:
  [[nodiscard]] virtual PartitionId count() const = 0;
  [[nodiscard]] virtual PartitionId self() const = 0;
  /// Sends each process its buffer, and returns all statuses merged. `received` gets what the others sent us.
  virtual PartitionStatus exchange(const PartitionStatus& own, std::span<const ExchangeBuffer> buffers,
                                   std::vector<ExchangeBuffer>& received) = 0;
  /// Returns the `bytes` of the process `from`.
  virtual std::string broadcast(PartitionId from, const std::string& bytes) = 0;

  /// Visits every process's value, in their order.
  template <class Value, class Visit>
  void share(Value own, Visit visit) {
    std::string packed;
    pack_onto(packed, own);
    for (PartitionId from = 0; from < count(); ++from) {
      const std::string bytes = broadcast(from, packed);
      std::string_view rest = bytes;
      visit(unpack<Value>(rest));
    }
  }
};

}  // namespace fabrisim
