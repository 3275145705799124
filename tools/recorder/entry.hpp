#pragma once

#include <cstdint>

/// A rank's journal, which `fabrisim record` turns into OTF2, is a run of these. Ids are the rank's own.
namespace fabrisim::recorder {

struct Entry {
  enum class Kind : std::uint32_t {
    // Definitions. `bytes` of text, or of 32-bit world ranks, follow the entry.
    /// The text is the host; `peer` is its cores, `tag` the job's ranks.
    start,
    function,
    /// `peer` members are in its first group.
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
  };
  Kind kind = Kind::end;
  std::uint32_t subject = 0;
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;
  std::uint64_t request = 0;
};

inline constexpr std::uint32_t nobody = ~std::uint32_t{0};

/// Their numbers are those of the archive's parameters.
enum class Detail : std::uint8_t {
  /// One of a list each.
  bytes_to_peer,
  bytes_from_peer,
  /// The call's traffic is missing.
  unrecorded,
  /// Of the persistent send that follows.
  mode,
  /// Of the reduction that follows.
  element_bytes,
  user_operator,
  /// The call waited for a file.
  file_wait,
};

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
