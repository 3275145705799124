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
  /// When those were called, by the rank's clock in the recording. In a format without times, only computing counts.
  void write_times(RankId rank, std::int64_t index, std::span<const Time> times);
  [[nodiscard]] Time time_of(RankId rank, std::int64_t index) const;
  /// Keeps only the rank's first operations.
  void truncate(RankId rank, std::int64_t count) { ranks_[rank].count = count; }
  /// Replaces `operations` with up to `most` of the rank's, from number `index` on.
  void read(RankId rank, std::int64_t index, std::int64_t most, std::vector<Operation>& operations) const;
  /// Visits a rank's operations from `first` to before `end`, each with its number.
  void visit(RankId rank, std::int64_t first, std::int64_t end,
             const std::function<void(const Operation&, std::int64_t)>& see) const;
  /// Visits a rank's operations in order, and writes back those for which `visit` returns true.
  void revise(RankId rank, const std::function<bool(Operation&)>& visit);

 private:
  static constexpr std::int64_t block = 1024;

  struct Rank {
    FileArray operations{sizeof(Operation), 256};
    FileArray times{sizeof(Time), 512};
    std::int64_t count = 0;
  };
  std::unique_ptr<ScratchFile> file_ = std::make_unique<ScratchFile>();
  std::vector<Rank> ranks_;
};

}  // namespace fabrisim
