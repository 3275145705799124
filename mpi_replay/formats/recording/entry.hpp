#pragma once

#include <array>
#include <cstdint>

/// The format of a journal: the file that the recorder writes for each rank while a program runs, and that `fabrisim
/// record` turns into OTF2 afterwards. It is a sequence of Entry. Ids in it are private to the rank. Sites keep
/// recorders that they built for an earlier release, so new kinds and details must go at the end.
namespace fabrisim::recorder {

inline constexpr std::uint32_t journal_format = 2;

/// One record of a journal. What its fields mean depends on its kind. Unless that says otherwise, they are as in MPI.
struct Entry {
  enum class Kind : std::uint32_t {
    // Definitions. `bytes` of text, or of 32-bit world ranks, follow the entry.
    /// The text is the host; `peer` is its cores, `tag` the job's ranks, `subject` the format or 0 for the first.
    start,
    /// Its name, and then the frames of its call site, as `CallSites::text` gives them.
    function,
    /// `peer` members are in its first group. `tag` is one more than its parent, or 0, and `request` a hash of any tag
    /// that its constructor took.
    communicator,
    group,
    /// On the communicator `peer`.
    window,
    /// A fact about the whole recording, in text.
    remark,
    /// MPI_Pcontrol starts the marked part, or with a `tag` of 0 stops it.
    mark,
    /// SIGUSR2 has come since the last call.
    signal,
    /// MPI is finalized. A new session may follow.
    end,
    // `request` is the time.
    enter,
    leave,
    // On the communicator `subject`.
    send,
    receive,
    isend,
    isend_complete,
    irecv_request,
    irecv,
    cancelled,
    /// `tag` is OTF2's code, `peer` the root, and `bytes` the buffer or the rank's own block.
    collective,
    icollective_request,
    icollective,
    /// What OTF2 has no field for: `subject` is a Detail, and `bytes` its value.
    detail,
    // On the window `subject`.
    put,
    get,
    /// `tag` is 1 if data comes back.
    accumulate,
    locally_complete,
    remotely_complete,
    window_collective,
    group_sync,
    /// `tag` is 1 if it is exclusive.
    lock,
    unlock,
    // Define the rank's next partitioned request, as for a message. It has `request` partitions of `bytes` each.
    partitioned_send,
    partitioned_receive,
    // On the partitioned request `subject`, with `peer` as the partition.
    /// `tag` is 1 if its data needs packing.
    partitions_started,
    partition_ready,
    partition_arrived,
    partitions_complete,
    /// The rank may run on the core `subject`.
    core,
    /// On average, `bytes` thousandths of a thread ran or waited for a core.
    demand,
  };
  Kind kind = Kind::end;
  std::uint32_t subject = 0;
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;
  std::uint64_t request = 0;
};
using Kind = Entry::Kind;

/// In a field for a rank or an id: there is none, or it is not known yet.
inline constexpr std::uint32_t nobody = ~std::uint32_t{0};
/// A receive's source or tag that the library never told.
inline constexpr std::uint32_t wildcard = nobody - 1;

/// Facts about a call that OTF2 has no field for. They are stored as OTF2 parameters with these numbers.
enum class Detail : std::uint8_t {
  /// One element each of a collective's list of sizes.
  bytes_to_peer,
  bytes_from_peer,
  /// The call's traffic is missing.
  unrecorded,
  /// Of the persistent send that follows.
  mode,
  /// Of the reduction or broadcast that follows.
  element_bytes,
  user_operator,
  /// The call waited for a file.
  file_wait,
  /// The operator does not commute.
  ordered_operator,
  /// The data of the message or collective that follows is not contiguous.
  packed,
  /// The message that follows belongs to a persistent neighbourhood collective.
  neighbourhood,
  /// The call stands for so many failed polls.
  polls,
  /// What a probe found.
  found_communicator,
  found_source,
  found_tag,
  /// Another thread may have taken it.
  found_contested,
  /// An Overlap, of the epoch's end that follows.
  overlap,
};
inline constexpr std::array detail_names{
    "bytes to peer", "bytes from peer", "traffic not recorded", "send mode",
    "element bytes", "user operator",   "waited for a file",    "operator does not commute",
    "needs packing", "neighbourhood",   "failed polls",         "found on communicator",
    "found source",  "found tag",       "found but contested",  "overlap"};

/// Whether another thread's calls came within a window's epoch, or even within the call that ends it.
enum class Overlap : std::uint8_t { none, epoch, call };

constexpr Entry detail(Detail which, std::uint64_t value = 0) {
  return {Entry::Kind::detail, static_cast<std::uint32_t>(which), 0, 0, value};
}

enum class Mode : std::uint8_t { standard, synchronous, buffered };

/// OTF2's codes of collective operations.
enum Code : std::uint32_t {
  barrier,
  bcast,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  allreduce,
  reduce,
  reduce_scatter,
  scan,
  exscan,
  reduce_scatter_block,
  create_handle,
  destroy_handle,
};

}  // namespace fabrisim::recorder
