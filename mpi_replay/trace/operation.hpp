#pragma once

#include <algorithm>

#include "models/machine/machine.hpp"
#include "protocols/calls.hpp"
#include "protocols/collectives/call.hpp"
#include "protocols/communicator.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// A rank's own number for a non-blocking operation, like an MPI_Request. Waiting for one that has completed already is
/// harmless.
using RequestId = std::uint32_t;
/// In place of a request: the rank waits until the operation is complete.
inline constexpr RequestId blocking = 0;

/// Which MPI function an operation came from, for reports: an index into `WorkloadInfo::call_names`.
using CallId = std::uint16_t;
/// Where in the program that call stands: an index into `WorkloadInfo::sites`, or 0 if that is not known.
using SiteId = std::uint16_t;

/// Where a count of floating-point operations has to be weighed against times, and there is no machine.
inline constexpr Rate usual_flops{1e10};

/// Larger datatypes are stored as this size.
inline constexpr std::uint16_t element_limit = 65535;

/// A datatype's size as an operation keeps it.
constexpr std::uint16_t element_size(std::int64_t bytes) {
  return static_cast<std::uint16_t>(std::clamp<std::int64_t>(bytes, 1, element_limit));
}

/// What an Operation does after its compute time.
enum class OpKind : std::uint8_t {
  /// Only the compute time.
  nothing,
  /// Computing that is given as a count of floating-point operations, which the node's speed turns into time.
  flops,
  /// A call that is not simulated and takes as long as it did when recorded, such as file I/O.
  recorded,
  /// Notes the present time in the rank's results. Benchmarks use it as they would MPI_Wtime.
  mark,
  send,
  receive,
  probe,
  wait,
  /// Waits until any request of the rank completes. For reports it may name one, with its OpKind in `amount`.
  wait_for_any,
  collective,
  one_sided,
  /// The host's work to drive a GPU.
  gpu,
  /// Kernels that the rank waits for, given as the floating-point operations of their matrix products and the `bytes`
  /// that the others stream through memory. The GPU's speed turns those into time.
  gpu_work,
  /// Work of a GPU's stream or a host's thread, which overlaps the rank's later operations and completes its request.
  /// It lasts for its `compute` plus what `gpu_work` would take. A rank with such work has no other computing.
  concurrent_work,
  /// The same for the picoseconds of a `recorded` call.
  concurrent_recorded,
  /// Writes `bytes` to the storage nodes, as the stripe number `peer` of a file.
  write,
};

constexpr bool is_concurrent(OpKind kind) {
  return kind == OpKind::concurrent_work || kind == OpKind::concurrent_recorded;
}

/// Where to find the block sizes of a collective, which may differ by rank in forms such as MPI_Gatherv.
enum class Sizes : std::uint8_t {
  /// All blocks have the size `Operation::bytes`.
  uniform,
  /// The rank recorded a list of sizes, which is in the trace's scratch file.
  listed,
  /// Each member recorded only its own size. `survey` has gathered those of all members in the scratch file.
  pooled,
};

/// What a trace reader could not tell about an operation from its own rank's records. `survey` decides it later, by
/// comparing the sends and receives of all ranks.
enum class Ambiguity : std::uint8_t {
  none,
  /// A receive from either any source or MPI_PROC_NULL.
  wildcard_or_null,
  /// A "bare" call, of which the trace has the name but no arguments. It may or may not have moved a message.
  bare_receive,
  bare_send,
  /// A bare wait. It keeps its recorded time only if the trace turns out to lack some traffic.
  bare_wait,
};

/// One step of a rank's program: compute for a while, then make one call. Every trace format and every generator is
/// translated into these, and the interpreter runs nothing else. `kind` says which fields matter.
struct Operation {
  Time compute{};
  Bytes bytes{};
  /// Depends on `kind`: the picoseconds of a `recorded` call, the bits of the double that counts `flops` or `gpu_work`,
  /// a GpuStep, or the offset of a collective's sizes in the scratch file.
  std::int64_t amount = 0;
  CommunicatorId communicator = world_communicator;
  RequestId request = blocking;
  /// The destination, source or target as a world rank. For a collective, the root's rank within the communicator.
  std::uint32_t peer = 0;
  /// The message's tag. For a one-sided call, the number of its window.
  std::int32_t tag = 0;
  /// For a collective: the caller's own rank within the communicator.
  std::uint32_t position = 0;
  /// How many calls such as MPI_Test found nothing during `compute`. They are taken to be evenly spread, and the
  /// library makes progress in each.
  std::uint32_t polls = 0;
  /// Of a reduction or a broadcast: the size of the rank's own datatype, or `element_limit` if it is no smaller.
  std::uint16_t element_bytes = 8;
  CallId call = 0;
  SiteId site = 0;
  OpKind kind = OpKind::nothing;
  SendMode mode = SendMode::standard;
  Collective collective = Collective::barrier;
  Sizes sizes = Sizes::uniform;
  Ambiguity ambiguity = Ambiguity::none;
  bool user_operator : 1 = false;
  /// False for a user's operator that is known not to commute.
  bool commutes : 1 = true;
  /// Not a call of the program's own: a collective that makes a communicator, or a message of a neighbourhood
  /// collective or of a window's epoch.
  bool internal : 1 = false;
  /// A blocking call that has a request only because another thread went on meanwhile.
  bool overlapped : 1 = false;
  /// It belongs to the same call as the operation before it, as the later waits of an MPI_Waitall do.
  bool continues : 1 = false;
  RmaCall rma = RmaCall::put;
  Buffer buffer{};

  /// Whether the program called a form that returns a request.
  [[nodiscard]] bool is_non_blocking() const { return request != blocking && !overlapped; }
  /// That of its messages.
  [[nodiscard]] std::uint32_t context_id() const {
    return (internal ? collective_context : user_context)(communicator);
  }
  [[nodiscard]] std::uint64_t fingerprint() const {
    // Each step of a hash waits for the last, so the narrow fields are packed first.
    const auto packed = [](unsigned bits, auto... fields) {
      std::uint64_t all = 0;
      ((all = all << bits | static_cast<std::uint32_t>(fields)), ...);
      return all;
    };
    const std::uint64_t flags =
        packed(1, user_operator, commutes, internal, overlapped, buffer.contiguous, buffer.on_gpu, buffer.triggered);
    return hash_of(compute.count(), bytes.count(), amount, packed(32, communicator, request)) +
           3 * hash_of(packed(32, peer, tag), packed(32, position, polls), packed(16, element_bytes, call, flags, site),
                       packed(8, kind, mode, collective, sizes, ambiguity, rma));
  }
};
static_assert(sizeof(Operation) == 64, "a trace has billions");

}  // namespace fabrisim
