#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/placement/slots.hpp"
#include "protocols/calls.hpp"
#include "protocols/collectives/selection.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

struct CclProfile;

/// The largest message of each protocol; -1 turns one off.
struct Limits {
  Bytes immediate{-1};
  Bytes short_message{-1};
  Bytes eager;
  Bytes segmented{-1};
  /// In place of `eager`, for a standard blocking send from host memory.
  std::optional<Bytes> blocking_eager{};

  [[nodiscard]] Protocol protocol_for(Bytes bytes, bool blocks = false) const {
    if (bytes <= immediate) return Protocol::immediate;
    if (bytes <= (blocks ? blocking_eager.value_or(eager) : eager))
      return bytes <= short_message ? Protocol::short_message : Protocol::eager;
    return bytes <= segmented && eager > Bytes() ? Protocol::segmented : Protocol::rendezvous;
  }
};

/// What differs between messages across the network and within a node.
struct PathCosts {
  Limits limits;
  Time send_overhead;
  Time receive_overhead;
  /// Eager data is copied into a buffer by the sender and out of it by the receiver.
  bool buffered_eager = false;
  /// Of those copies, in place of the core's. The buffer's lines may be in another core's cache, or come from the NIC.
  std::optional<Bandwidth> buffer_bandwidth{};
  /// What one of those buffers holds. A larger eager message goes in pieces.
  Bytes eager_piece = size_limit;
};

/// How large messages are sent, after a request to send (RTS) has been matched.
struct RendezvousSpec {
  enum class Kind : std::uint8_t {
    /// RTS, clear to send (CTS), and the data as a message.
    send,
    /// RTS, CTS, an RDMA write, and a FIN to the receiver.
    put,
    /// RTS, an RDMA read by the receiver, and a FIN to the sender.
    get,
  };
  Kind kind = Kind::send;
  /// So much data goes with the RTS; the key is `first_part`.
  Bytes first_part;
  /// To register a buffer with the NIC, on each side: a fixed time, and perhaps one by size.
  Time registration;
  std::optional<Bandwidth> registration_bandwidth;
  /// Data larger than these may be routed adaptively, and is striped over NICs.
  Bytes adaptive_above{-1};
  Bytes stripe_above = size_limit;
  /// Striped data takes at most so many NICs, and gives none less than `least_stripe`.
  std::int64_t rails = 1'000'000;
  Bytes least_stripe{};
  /// Within a node the receiver copies the data, whatever `kind` is.
  bool local_single_copy = false;
  /// For the receiver to reach the sender's memory, in a single copy.
  Time single_copy_overhead{};
  /// Its data is in one stream with the other messages to that node, as on a TCP connection, and holds them up.
  bool in_stream = false;
};

/// Who matches messages to receives, and what becomes of those that come first.
struct MatchingSpec {
  /// The NIC, a core, or the NIC until its room for unexpected messages is full.
  enum class Place : std::uint8_t { hardware, software, hybrid };
  Place place = Place::hardware;
  /// For each entry that a search in software passes over.
  Time entry_cost;
  /// Past either limit a message's data is dropped, and sent again `retry_delay` after its receive is posted.
  /// With `hybrid` it is kept, and matched in software.
  Bytes unexpected_limit = size_limit;
  std::int64_t unexpected_buffers = std::int64_t{1} << 62;
  Time retry_delay;
  /// Unexpected data is copied once more, to the receive's buffer.
  bool copies_unexpected = false;
};

struct OneSidedSpec {
  /// Of the origin's core, to start a call.
  Time overhead;
  /// The target's core must act, in place of its NIC.
  bool active_messages = false;
  bool accumulate_in_software = false;
};

/// Which ways between GPU buffers the library may take; see GpuPath.
struct GpuPaths {
  bool ipc = true;
  Bytes ipc_threshold;
  bool rdma = true;
  /// Of the receiver's core, for each copy between two GPUs.
  Time ipc_overhead{};
  /// Up to this a core reads and writes GPU memory itself, even where a copy engine or the NIC could.
  Bytes mapped_limit{-1};
};

/// What a collective costs beyond its messages.
struct CollectiveOverheads {
  /// For each call, and for each message that it sends or receives.
  Time call;
  Time message;
  /// For each step that packs blocks.
  Time pack_setup;
  /// For each partial result in shared memory that does not fit in the cache line of its flag.
  Time shared_read;
  /// It copies the rank's own data from the send buffer, as in a call that is not in place.
  bool copies_own_data = false;
  /// Of making a reduction's work buffer and touching its pages.
  std::optional<Bandwidth> work_buffer;
  /// At which a node's kernel gives pages to all its ranks, for work buffers that malloc maps anew in each call.
  std::optional<Bandwidth> fresh_pages;
  /// Of registering what it sends by rendezvous. Those slices miss the registration cache.
  std::optional<Bandwidth> registration;
  /// Of getting what another core of the node has just written, and so still holds in its own cache.
  std::optional<Bandwidth> fresh_data;
  /// A reduction of up to so many bytes, or another call of that many in all, copies GPU data to the host and back.
  Bytes staged_reductions{-1};
  Bytes staged_calls{-1};
  /// Of making the host's buffers for that.
  Time staging_overhead;
  std::optional<Bandwidth> staging_buffer;
  /// For each kernel that reduces, until the host has seen it end.
  Time gpu_reduction;
};

/// The description of an MPI library: its thresholds and software costs. They come from the `mpi` section, and where
/// that is silent from the profile in configs/mpi. `make_mpi_library` makes the library that acts on them.
struct Library {
  std::string name;
  /// Between nodes, and within one.
  PathCosts remote;
  PathCosts local;
  /// For a rank's messages to itself, in place of the local limits.
  std::optional<Bytes> self_eager;
  /// What the library adds to each message on the wire.
  Bytes header;
  /// Added to the send overhead of the short, and of the eager and segmented, protocols.
  Time short_overhead;
  Time eager_overhead;
  /// A larger eager send completes only when the receiver's NIC has acknowledged it.
  Bytes acknowledged_above = size_limit;
  /// For each control message or further segment that a core handles.
  Time control_overhead;
  /// For making and freeing the request of each non-blocking send of the program.
  Time request_overhead;
  /// Added to a receive within a node for each other rank there, whose mailbox the library polls.
  Time poll_overhead;
  /// Added to the first message from a rank to each rank of another node.
  Time connection_time;
  /// Added to each call of a program with threads, or of any if `thread_multiple` is set.
  Time lock_overhead;
  bool thread_multiple = false;
  /// To pack data that is not contiguous: by its size, and for each block of a collective algorithm.
  std::optional<Bandwidth> pack_bandwidth;
  Time pack_block;
  /// A shared-memory broadcast up to this goes through a buffer, and so is copied twice.
  Bytes shared_buffer;
  /// Whether the library acts while the program computes.
  bool asynchronous = true;
  /// Whether messages other than rendezvous data may be routed adaptively.
  bool ordered_adapts = true;
  RendezvousSpec rendezvous;
  MatchingSpec matching;
  OneSidedSpec one_sided;
  GpuPaths gpu;
  NicChoice nics;
  /// The default for `--placement`.
  std::string placement;
  /// For the placement `file`; empty for MPICH_RANK_ORDER.
  std::string placement_file;
  CollectiveSelection collectives;
  CollectiveOverheads in_collectives;
  /// Null unless the profile is NCCL's or RCCL's. MPI then serves only the calls that those lack.
  std::shared_ptr<const CclProfile> ccl;
};

/// Declares `mpi.library`, which names the profile.
Parameter library_parameter();
Library read_library(Settings& settings, const Machine& machine);

}  // namespace fabrisim
