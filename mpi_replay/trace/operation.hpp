#pragma once

#include <algorithm>

#include "models/node/executor.hpp"
#include "protocols/calls.hpp"
#include "protocols/collectives/call.hpp"
#include "protocols/communicator.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// A rank's own number for a non-blocking operation. Waiting for one that has completed is harmless.
using RequestId = std::uint32_t;
inline constexpr RequestId blocking = 0;

/// An index into the workload's names of MPI functions.
using CallId = std::uint16_t;

inline constexpr std::uint16_t element_limit = 65535;

/// A datatype's size as an operation keeps it.
constexpr std::uint16_t element_size(std::int64_t bytes) {
  return static_cast<std::uint16_t>(std::clamp<std::int64_t>(bytes, 1, element_limit));
}

enum class OpKind : std::uint8_t {
  nothing,
  /// Computing that is given as an operation count.
  flops,
  /// A call that keeps its recorded time, such as file I/O.
  recorded,
  /// Notes the time, for a benchmark.
  mark,
  send,
  receive,
  probe,
  wait,
  /// Until any request of the rank completes.
  wait_for_any,
  collective,
  one_sided,
  /// The host's work to drive a GPU.
  gpu,
};

/// Where a collective's sizes by rank are.
enum class Sizes : std::uint8_t {
  uniform,
  /// In a list of this rank's own.
  listed,
  /// Each member knew only its own, and they were put together afterwards.
  pooled,
};

/// What a reader could not settle about an operation from its own rank's records.
enum class Doubt : std::uint8_t {
  none,
  /// A receive from either any source or MPI_PROC_NULL.
  wildcard_or_null,
  /// A call with no details, which may or may not have moved a message.
  bare_receive,
  bare_send,
  /// A wait with no details, which keeps its recorded time only if the trace lacks some traffic.
  bare_wait,
};

/// One step of a rank: compute, then do one thing. Traces and generators both come down to these.
struct Operation {
  Time compute{};
  Bytes bytes{};
  /// By kind: `duration` of a recorded call, `flops`, a GpuStep, or where a collective's sizes are.
  std::int64_t amount = 0;
  CommunicatorId communicator = world_communicator;
  RequestId request = blocking;
  /// A world rank, or for a collective the root's position.
  std::uint32_t peer = 0;
  /// For a one-sided call, its window.
  std::int32_t tag = 0;
  /// The rank's own position, for a collective.
  std::uint32_t position = 0;
  /// Polls that find nothing, evenly spread through `compute`. The library makes progress in each.
  std::uint32_t polls = 0;
  /// Of a reduction or a broadcast: the size of the rank's own datatype, or `element_limit` if it is no smaller.
  std::uint16_t element_bytes = 8;
  CallId call = 0;
  OpKind kind = OpKind::nothing;
  SendMode mode = SendMode::standard;
  Collective collective = Collective::barrier;
  Sizes sizes = Sizes::uniform;
  Doubt doubt = Doubt::none;
  bool user_operator = false;
  /// False for a user's operator that is known not to commute.
  bool commutes = true;
  /// Not a call of the program's own: a collective that makes a communicator, or a message of a neighbourhood
  /// collective or of a window's epoch.
  bool internal = false;
  /// A blocking call that has a request only because another thread went on meanwhile.
  bool overlapped = false;
  RmaCall rma = RmaCall::put;
  Buffer buffer{};

  /// Whether the program called a form that returns a request.
  [[nodiscard]] bool is_non_blocking() const { return request != blocking && !overlapped; }
  [[nodiscard]] std::uint64_t fingerprint() const {
    return hash_of(compute.count(), bytes.count(), amount, communicator, request, peer, tag, position, polls,
                   element_bytes, call, kind, mode, collective, sizes, doubt, user_operator, commutes, internal,
                   overlapped, rma, buffer.contiguous, buffer.on_gpu, buffer.triggered);
  }
};

}  // namespace fabrisim
