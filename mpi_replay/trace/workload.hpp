#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mpi_replay/trace/operation.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

struct JobLoop;
struct LoopBody;
struct RankLoop;

/// The most ranks that a workload may have.
inline constexpr std::int64_t rank_limit = std::int64_t{1} << 24;

struct MessageCount {
  std::int64_t messages = 0;
  Bytes bytes;
};

/// The calls of one MPI function whose traffic cannot be replayed, and why not.
struct IncompleteCalls {
  std::int64_t calls = 0;
  std::string reason;
};

/// How long the traced program took on the real machine, from the end of MPI_Init to the start of MPI_Finalize.
struct RecordedTime {
  /// That of the slowest rank.
  Time longest;
  /// This and the next two are summed over all ranks.
  double total_s = 0;
  double in_mpi_s = 0;
  /// Compute between two polls that found nothing.
  double between_polls_s = 0;

  /// The share of all compute time that may be only a loop that waits.
  [[nodiscard]] double share_between_polls() const {
    return total_s > in_mpi_s ? between_polls_s / (total_s - in_mpi_s) : 0;
  }
};

/// What is known of a workload without running it. `fabrisim inspect` prints most of it.
struct WorkloadInfo {
  std::string name;
  std::string format;
  std::uint32_t ranks = 0;
  /// The most ranks that one host held; 0 if that is not known.
  std::uint32_t recorded_ranks_per_node = 0;
  /// On the fullest host; 0 if that is not known.
  double recorded_ranks_per_core = 0;
  /// By rank, if the trace has them.
  std::vector<std::string> recorded_hosts;
  /// By CommunicatorId; the first is MPI_COMM_WORLD.
  std::vector<Communicator> communicators;
  /// By CallId.
  std::vector<std::string> call_names;
  /// By SiteId: `file:line`, or else a function or an address.
  std::vector<std::string> sites{""};
  /// Of a generator or a model file: the options that it takes.
  std::vector<std::string> options;
  /// It was written as a program or a model, and not recorded.
  bool is_generated = false;
  /// More ranks share the same work, and do not each bring their own.
  bool scales_strongly = false;
  /// Some receive uses MPI_ANY_SOURCE or MPI_ANY_TAG.
  bool has_wildcards = false;
  /// Several threads of a rank call MPI.
  bool has_threads = false;
  /// Its operations use GPUs, so it cannot run on a machine without any.
  bool needs_gpus = false;
  bool needs_storage = false;

  // These are filled for traces only.
  /// `Operation::commutes` was recorded for every reduction, and not assumed.
  bool records_operators = false;
  /// `Operation::element_bytes` was recorded for every broadcast.
  bool records_datatypes = false;
  /// The program's own point-to-point sends.
  MessageCount p2p;
  /// Those sends, by the least power of two that holds them, or 0.
  std::map<Bytes, MessageCount> sizes;
  /// Zero where the format has no times.
  RecordedTime recorded;
  /// These three are by the name of the call.
  std::map<std::string, std::int64_t> collectives;
  std::map<std::string, std::int64_t> calls;
  std::map<std::string, IncompleteCalls> incomplete;
  /// Some messages have no receive in the trace, so their sends must not wait for one.
  bool lacks_receives = false;
  /// A sentence, if the members of some communicator do not make the same collective calls.
  std::string disagreement;
  /// Sentences for the user on where the replay departs from the recorded program.
  std::vector<std::string> approximations;

  void count_send(Bytes bytes);
  /// Adds the name to `call_names` if it is new.
  CallId call_id(const std::string& call);
  /// Past the limit of 65,535, further sites count as not known.
  SiteId add_site(std::string site);
  /// A hash of what decides a run here, to which a trace adds its operations.
  [[nodiscard]] std::uint64_t fingerprint() const;
};

/// Hands out each rank's operations in order, during one run. Ranks advance independently of each other.
class OperationStream : public Pinned {
 public:
  /// Fills in the rank's next operation. Returns false once the rank has ended.
  virtual bool next(RankId rank, Operation& operation) = 0;
  /// Starts the rank's program again, as a neighbouring job does when it has finished.
  virtual void rewind(RankId rank) = 0;
  /// At the start of an iteration of one of the workload's `loops`: leaves out so many.
  virtual void skip(RankId rank, const LoopBody& body, std::int64_t iterations);
  /// The rank's progress from 0 to 1, for the progress meter. `of_last` is how much of its latest operation is done.
  [[nodiscard]] virtual double share_done(RankId rank, double of_last) const = 0;
  /// Tells the stream that a request has completed. Only a dependency graph, as in GOAL, needs to know.
  virtual void complete(RankId /*rank*/, RequestId /*request*/) {}
  /// Starts to load what will be read once that request has completed.
  virtual void prefetch_after(RankId /*rank*/, RequestId /*request*/) const {}
  /// The arguments of a collective operation, including every member's block size.
  CollectiveCall collective_call(const Operation& operation, const Communicator& communicator);

 private:
  /// Fills in the sizes of a collective that is not uniform.
  virtual void read_sizes(const Operation& /*operation*/, CollectiveCall& /*call*/) {}
};

/// What `load_workload` needs to load a workload again, from any folder. It is empty for one that was made in C++.
struct WorkloadSource {
  std::string text;
  std::string region;
  /// Of a model file's text, as it was loaded.
  std::uint64_t file_hash = 0;
};

/// A trace or a generator. It can be run any number of times.
class Workload : public Pinned {
 public:
  explicit Workload(WorkloadInfo info) : info_(std::move(info)) {}
  [[nodiscard]] const WorkloadInfo& info() const { return info_; }
  /// Starts a run. The workload must outlive the stream.
  [[nodiscard]] virtual std::unique_ptr<OperationStream> open() const = 0;
  /// Like `open`, for one of several copies that run together. They share the memory for read buffers.
  [[nodiscard]] virtual std::unique_ptr<OperationStream> open_one_of(std::uint32_t /*copies*/) const { return open(); }
  /// A hash of everything that decides how it runs. A sweep recognises its stored points by it.
  [[nodiscard]] virtual std::uint64_t fingerprint() const = 0;

  /// The loops that all ranks go round together. They are searched for at the first call.
  [[nodiscard]] const std::vector<JobLoop>& loops() const;

  WorkloadSource source;

 protected:
  /// By default, those that show in the rank's operations. The stream is at their start.
  [[nodiscard]] virtual std::vector<RankLoop> loops_of(RankId rank, OperationStream& stream) const;

 private:
  mutable std::once_flag loops_searched_;
  mutable std::shared_ptr<const std::vector<JobLoop>> loops_;
  WorkloadInfo info_;
};

}  // namespace fabrisim
