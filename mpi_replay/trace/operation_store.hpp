#pragma once

#include <functional>
#include <memory>

#include "mpi_replay/trace/operation.hpp"
#include "mpi_replay/trace/scratch_file.hpp"

namespace fabrisim {

/// Every rank's operations, in one scratch file, so that a trace may be far larger than memory.
class OperationStore {
 public:
  explicit OperationStore(std::uint32_t ranks) : ranks_(ranks) {}

  ScratchFile& file() { return *file_; }
  [[nodiscard]] const ScratchFile& file() const { return *file_; }
  [[nodiscard]] std::int64_t count(RankId rank) const { return ranks_[rank].count; }

  void write(RankId rank, std::int64_t index, std::span<const Operation> operations);
  /// Replaces `operations` with up to `most` of the rank's, from number `index` on.
  void read(RankId rank, std::int64_t index, std::int64_t most, std::vector<Operation>& operations) const;
  /// Visits a rank's operations in order, and writes back those for which `visit` returns true.
  void revise(RankId rank, const std::function<bool(Operation&)>& visit);

 private:
  struct Rank {
    FileArray operations{sizeof(Operation), 256};
    std::int64_t count = 0;
  };
  std::unique_ptr<ScratchFile> file_ = std::make_unique<ScratchFile>();
  std::vector<Rank> ranks_;
};

}  // namespace fabrisim
