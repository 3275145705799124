#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mpi_replay/trace/operation.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

/// The most ranks that a workload may have.
inline constexpr std::int64_t rank_limit = std::int64_t{1} << 24;

struct MessageCount {
  std::int64_t messages = 0;
  Bytes bytes;
};

/// Calls of one MPI function whose traffic cannot be replayed.
struct Lost {
  std::int64_t calls = 0;
  std::string reason;
};

/// From the end of MPI_Init to the start of MPI_Finalize.
struct RecordedTime {
  Time longest;
  /// Summed over ranks.
  double total_s = 0;
  double in_mpi_s = 0;
  /// Compute between two polls that found nothing.
  double between_polls_s = 0;

  /// Of all compute.
  [[nodiscard]] double share_between_polls() const {
    return total_s > in_mpi_s ? between_polls_s / (total_s - in_mpi_s) : 0;
  }
};

struct WorkloadInfo {
  std::string name;
  std::string format;
  std::uint32_t ranks = 0;
  /// The most ranks that one host held; 0 if that is not known.
  std::uint32_t recorded_ranks_per_node = 0;
  /// By rank, if the trace has them.
  std::vector<std::string> recorded_hosts;
  std::vector<Communicator> communicators;
  std::vector<std::string> call_names;
  bool has_wildcards = false;
  /// Several threads of a rank call MPI.
  bool has_threads = false;
  /// It names GPU buffers itself.
  bool needs_gpus = false;

  // These are filled for traces only.
  /// `Operation::commutes` was recorded for every reduction, and not assumed.
  bool records_operators = false;
  /// `Operation::element_bytes` was recorded for every broadcast.
  bool records_datatypes = false;
  MessageCount p2p;
  /// Those sends, by the least power of two that holds them, or 0.
  std::map<Bytes, MessageCount> sizes;
  /// Zero where the format has no times.
  RecordedTime recorded;
  std::map<std::string, std::int64_t> collectives;
  std::map<std::string, std::int64_t> calls;
  std::map<std::string, Lost> incomplete;
  /// Some messages have no receive in the trace, so their sends must not wait for one.
  bool lacks_receives = false;
  /// A sentence, if the members of some communicator do not make the same collective calls.
  std::string disagreement;
  std::vector<std::string> approximations;

  void count_send(Bytes bytes);
};

/// One run's place in each rank's operations.
class OperationStream : public Pinned {
 public:
  /// False once the rank has ended.
  virtual bool next(RankId rank, Operation& operation) = 0;
  virtual void rewind(RankId rank) = 0;
  /// Of the rank's operations, if so much of the last one that it was given is done.
  [[nodiscard]] virtual double share_done(RankId rank, double of_last) const = 0;
  /// For a stream whose order depends on it.
  virtual void complete(RankId /*rank*/, RequestId /*request*/) {}
  CollectiveCall collective_call(const Operation& operation, const Communicator& communicator);

 private:
  /// Fills in the sizes of a collective that is not uniform.
  virtual void read_sizes(const Operation& /*operation*/, CollectiveCall& /*call*/) {}
};

/// A trace or a generator. It can be run any number of times.
class Workload : public Pinned {
 public:
  explicit Workload(WorkloadInfo info) : info_(std::move(info)) {}
  [[nodiscard]] const WorkloadInfo& info() const { return info_; }
  /// The workload must outlive the stream.
  [[nodiscard]] virtual std::unique_ptr<OperationStream> open() const = 0;
  /// For one of several copies that run together, and so should share the room for buffers.
  [[nodiscard]] virtual std::unique_ptr<OperationStream> open_one_of(std::uint32_t /*copies*/) const { return open(); }
  /// A hash of all that decides how it runs.
  [[nodiscard]] virtual std::uint64_t fingerprint() const = 0;

 private:
  WorkloadInfo info_;
};

}  // namespace fabrisim
