#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpi_replay/trace/workload.hpp"

/// How a generator describes a parallel program. A skeleton is an MPI program without its data: only the calls, their
/// sizes, and the compute time between them. docs/extending.md has an example.
namespace fabrisim {

class Skeleton;
class CallQueue;

/// The communicators that one `Skeleton::split` made. Each rank is in exactly one of them.
enum class CommunicatorSplit : std::uint32_t {};

/// The handle of a non-blocking call. It is void after `waitall`, and that of a one-sided call also after a flush.
enum class MpiRequest : RequestId {};

/// One rank's view of MPI, on one communicator. A call does not run at once: it is added to the rank's program, and
/// the simulator runs it later. So nothing can depend on a message's content or on the clock.
///
/// As in MPI, peers and roots are ranks within the communicator. They are signed so that a mistake such as rank 0's
/// `rank() - 1` is reported as -1. A peer, root, size or tag that is out of range throws InputError.
class MpiRank {
 public:
  /// For `receive` and `irecv`, after `Skeleton::allow_wildcards`.
  static constexpr std::int64_t any_source = fabrisim::any_source;
  static constexpr std::int64_t any_tag = any_source;

  [[nodiscard]] std::int64_t rank() const { return position_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Which iteration of its loop this is, from 0.
  [[nodiscard]] std::int64_t iteration() const;
  /// Which repetition this is, from 0, in a step that has a count.
  [[nodiscard]] std::int64_t index() const { return index_; }

  /// The same rank on its own communicator of a split, as in `mpi.on(rows).alltoall(size)`.
  [[nodiscard]] MpiRank on(CommunicatorSplit split) const;
  /// The same rank, with buffers that are on a GPU or are not contiguous.
  [[nodiscard]] MpiRank with_buffer(Buffer buffer) const;
  /// The same rank, with another datatype than one of 8 bytes. Libraries choose some collective algorithms by it.
  [[nodiscard]] MpiRank with_element_size(Bytes element) const;
  /// The same rank, whose sends and receives are now the library's own, inside a neighbourhood collective.
  [[nodiscard]] MpiRank in_neighbourhood_collective() const;

  void compute(Time time) const;
  /// The host launches a kernel or waits for one. Only the host's cost is simulated.
  void gpu(GpuStep step) const;

  // Point-to-point. A message has the size that its sender gave it.
  void send(std::int64_t to, Bytes bytes, std::int64_t tag = 0) const;
  void receive(std::int64_t from, std::int64_t tag = 0) const;
  MpiRequest isend(std::int64_t to, Bytes bytes, std::int64_t tag = 0) const;
  MpiRequest irecv(std::int64_t from, std::int64_t tag = 0) const;
  void wait(MpiRequest request) const;
  /// Waits for every request of this rank, including those of earlier steps and iterations.
  void waitall() const;

  // Collectives. All members must make the same ones, in the same order and with the same arguments. `bytes` is the
  // buffer of a broadcast, reduction or scan, and otherwise one rank's block.
  void collective(Collective kind, Bytes bytes, std::int64_t root = 0) const;
  MpiRequest icollective(Collective kind, Bytes bytes, std::int64_t root = 0) const;
  void barrier() const { collective(Collective::barrier, Bytes()); }
  void bcast(Bytes bytes, std::int64_t root) const { collective(Collective::bcast, bytes, root); }
  void reduce(Bytes bytes, std::int64_t root) const { collective(Collective::reduce, bytes, root); }
  void allreduce(Bytes bytes) const { collective(Collective::allreduce, bytes); }
  void gather(Bytes bytes, std::int64_t root) const { collective(Collective::gather, bytes, root); }
  void scatter(Bytes bytes, std::int64_t root) const { collective(Collective::scatter, bytes, root); }
  void allgather(Bytes bytes) const { collective(Collective::allgather, bytes); }
  void alltoall(Bytes bytes) const { collective(Collective::alltoall, bytes); }

  // One-sided calls, as within MPI_Win_lock_all on one window. Those without a request return once their buffer is
  // free or filled. `flush_all` waits until the targets have completed them, and `flush_local_all` only for the
  // buffers.
  void put(std::int64_t target, Bytes bytes) const;
  void accumulate(std::int64_t target, Bytes bytes) const;
  void get_accumulate(std::int64_t target, Bytes bytes) const;
  MpiRequest rget(std::int64_t target, Bytes bytes) const;
  MpiRequest rget_accumulate(std::int64_t target, Bytes bytes) const;
  void flush_all() const;
  void flush_local_all() const;

  /// Writes one stripe of a file to the machine's storage nodes, after `Skeleton::require_storage`.
  MpiRequest iwrite(std::int64_t stripe, Bytes bytes) const;

 private:
  friend class Skeleton;
  MpiRank(const Skeleton& skeleton, CallQueue& queue, RankId rank, std::int64_t iteration, std::int64_t index);

  [[noreturn]] void refuse(const std::string& cause) const;
  // Each checks an argument of `call`, and converts it to what an Operation holds.
  [[nodiscard]] std::uint32_t position_of(std::string_view call, std::int64_t rank) const;
  [[nodiscard]] RankId world_rank_of(std::string_view call, std::int64_t rank) const;
  [[nodiscard]] Bytes checked_size(std::string_view call, Bytes bytes) const;
  [[nodiscard]] std::int32_t checked_tag(std::string_view call, std::int64_t tag) const;

  MpiRequest add_send(std::int64_t to, Bytes bytes, std::int64_t tag, RequestId request) const;
  MpiRequest add_receive(std::int64_t from, std::int64_t tag, RequestId request) const;
  MpiRequest add_collective(Collective kind, Bytes bytes, std::int64_t root, RequestId request) const;
  MpiRequest add_one_sided(RmaCall call, std::int64_t target, Bytes bytes, RequestId request) const;
  MpiRequest add(Operation operation) const;

  const Skeleton* skeleton_;
  CallQueue* queue_;
  std::int64_t iteration_;
  std::int64_t index_;
  RankId world_rank_;
  CommunicatorId communicator_ = world_communicator;
  std::uint32_t position_;
  std::uint32_t size_;
  std::uint16_t element_bytes_ = 8;
  Buffer buffer_{};
  bool in_neighbourhood_collective_ = false;
};

/// The program that every rank runs: loops, one after another, whose bodies make MPI calls.
///
/// A body is called while the simulation runs, whenever a rank has used up its earlier calls. It may be called from
/// several threads at once, and again for another run. So it must capture by value and change nothing outside itself.
class Skeleton {
 public:
  using Body = std::function<void(const MpiRank& mpi)>;

  /// A part of a loop's iteration. Its body is called `count` times, which `MpiRank::index` tells apart.
  struct Step {
    Body body;
    std::uint32_t count = 1;
  };

  explicit Skeleton(std::uint32_t ranks);
  [[nodiscard]] std::uint32_t ranks() const { return ranks_; }

  void once(Body body) { loop(1, std::move(body)); }
  void loop(std::int64_t iterations, Body body) { loop_steps(iterations, {{std::move(body)}}); }
  /// A loop whose iteration is cut into steps, to save memory in very large jobs. A rank holds all the calls that one
  /// body has made until it has run them, at some 70 bytes each, but a body's first call costs nothing.
  void loop_steps(std::int64_t iterations, std::vector<Step> steps);

  /// As MPI_Comm_split, but it takes no simulated time: ranks of one colour form a communicator, in their order.
  CommunicatorSplit split(const std::function<std::int64_t(std::int64_t rank)>& colour_of);
  /// Lets receives use `any_source` and `any_tag`, which makes the simulator's matching slower.
  void allow_wildcards() { has_wildcards_ = true; }
  /// The program drives GPUs or has buffers on them, so the machine must have GPUs.
  void require_gpus() { needs_gpus_ = true; }
  void require_storage() { needs_storage_ = true; }

  /// `name` labels the results, and tells a sweep's stored points apart, so it should spell out all options.
  [[nodiscard]] std::unique_ptr<Workload> build(std::string name, std::vector<std::string> options = {}) const;

 private:
  friend class MpiRank;
  class Stream;
  class Built;

  struct Loop {
    std::int64_t iterations;
    std::vector<Step> steps;
  };
  /// Where a rank is after a split.
  struct Membership {
    CommunicatorId communicator;
    std::uint32_t position;
  };

  void call(const Step& step, CallQueue& queue, RankId rank, std::int64_t iteration, std::uint32_t index) const;

  std::uint32_t ranks_;
  std::vector<Loop> loops_;
  /// By id; the first is the world.
  std::vector<Communicator> communicators_;
  /// By split, and then by rank.
  std::vector<std::vector<Membership>> splits_;
  bool has_wildcards_ = false;
  bool needs_gpus_ = false;
  bool needs_storage_ = false;
};

}  // namespace fabrisim
