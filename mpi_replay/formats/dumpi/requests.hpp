#pragma once

#include <map>

#include "mpi_replay/formats/dumpi/rank_file.hpp"
#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim::dumpi {

/// A send or receive as it was called. Its operation is `nothing` if the peer is MPI_PROC_NULL.
struct Transfer {
  Operation operation{};
  /// It stands for file I/O or a call that cannot be replayed, so the wait for it keeps its recorded time.
  bool opaque = false;

  /// The operation with its wildcards replaced by the source and tag that the status shows it to have matched.
  [[nodiscard]] Operation resolved(const RankLog& log, const Status* status) const;
};

/// One rank's non-blocking and persistent requests, and the calls that start, complete and cancel them.
class Requests {
 public:
  Requests(TraceBuilder& builder, RankLog& log) : builder_(builder), log_(log) {}

  void start(std::int64_t handle, const Transfer& transfer);
  void define_persistent(std::int64_t handle, const Transfer& transfer);
  void start_persistent(const Record& record);
  void cancel(std::int64_t handle);
  void free(std::int64_t handle);
  /// Any MPI_Wait* or MPI_Test*.
  void complete(const Record& record);

 private:
  struct Active {
    Transfer transfer;
    RequestId id;
    LogIndex log_index;
    bool cancel_asked = false;
  };
  struct Handle {
    /// The requests that have this handle, oldest first. There can be several, since a library may give one handle to
    /// all the sends that finish at once.
    std::vector<Active> active;
    std::size_t oldest = 0;
    std::optional<Transfer> persistent;
  };
  enum class Outcome : std::uint8_t { simulated, opaque, unknown };

  void activate(Handle& handle, const Transfer& transfer);
  static std::optional<Active> take(Handle& handle);
  Outcome complete_one(std::int64_t handle, const Status* status, bool releases);
  bool drop_if_cancelled(const Active& active, const Status* status);

  TraceBuilder& builder_;
  RankLog& log_;
  std::map<std::int64_t, Handle> handles_;
};

}  // namespace fabrisim::dumpi
