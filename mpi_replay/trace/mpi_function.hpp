#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mpi_replay/trace/operation.hpp"

namespace fabrisim {

/// The classes of MPI function that trace readers treat differently.
enum class FunctionKind : std::uint8_t {
  /// Sends nothing, and takes no simulated time.
  local,
  /// Sends nothing, but works on the program's data: its time counts as compute.
  work,
  init,
  finalize,
  send,
  receive,
  send_receive,
  /// MPI_Start and MPI_Startall, which start persistent requests.
  start,
  wait,
  test,
  probe,
  collective,
  /// Makes a communicator.
  constructor,
  /// MPI-IO.
  file,
  /// An access to a window, or a call that makes, synchronises or frees one.
  one_sided,
  /// Communicates in a way that cannot be replayed. An unknown name is put here, so that it is reported.
  other,
};

/// What an MPI function does, as far as its name tells.
struct MpiFunction {
  /// As in "MPI_Send", whatever the language binding.
  std::string name;
  FunctionKind kind = FunctionKind::other;
  bool known = true;
  bool nonblocking = false;
  bool persistent = false;
  SendMode mode = SendMode::standard;
  Collective collective = Collective::barrier;
  /// Why a call of kind `other` is not replayed.
  std::string_view why_not{};
};

/// Turns "allreduce" into "MPI_Allreduce".
std::string mpi_name(std::string_view bare);

/// Classifies a name from a trace. Returns nothing if it is not that of an MPI function.
std::optional<MpiFunction> mpi_function(std::string_view name);

}  // namespace fabrisim
