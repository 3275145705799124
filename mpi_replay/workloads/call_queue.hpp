#pragma once

#include "mpi_replay/trace/operation.hpp"
#include "sim/containers/pool.hpp"

namespace fabrisim {

/// The calls that one rank of a Skeleton has made, and that the simulator has not taken yet. It is a short-lived view
/// of the rank's `State`, made each time that the simulator asks for an operation.
///
/// Jobs have up to millions of ranks, so a rank stores little: the first call of a body goes straight to the
/// simulator, and a waitall stays one entry however many requests it covers.
class CallQueue {
 public:
  struct Entry {
    Operation operation;
    Slot next = no_slot;
  };

  struct State {
    Chain<Entry> entries;
    /// The requests that are in use are numbered from 1 up to this.
    RequestId requests = 0;
    /// Within a waitall: the request that was last waited for, and the last one that it covers.
    RequestId waited = 0;
    RequestId wait_up_to = 0;
    /// Some request in use is not one-sided, so a flush does not complete them all.
    bool has_two_sided_request = false;
    /// Some body has asked for its iteration, so iterations may differ.
    bool varies = false;
  };

  /// All ranks share `pool`. The next operation will be written to `result`.
  CallQueue(State& state, Pool<Entry>& pool, Operation& result) : state_(state), pool_(pool), result_(result) {}

  /// Whether `result` holds an operation.
  [[nodiscard]] bool has_result() const { return has_result_; }
  /// Takes the next of the calls that an earlier body made, if there is one.
  void take_stored();

  void compute(Time time) { compute_ += time; }
  /// The time of the `compute` calls that no operation has followed yet.
  [[nodiscard]] Time pending_compute() const { return compute_; }
  /// The operation is preceded by the pending compute time.
  void add(Operation operation);
  void add_waitall();
  void end_body();
  void note_varying() { state_.varies = true; }

  [[nodiscard]] RequestId requests() const { return state_.requests; }
  RequestId new_request(bool one_sided);
  /// After a flush. Numbers are used again where possible, since the interpreter tracks low ones most quickly.
  void release_one_sided_requests();

 private:
  void set_result(const Operation& operation);

  State& state_;
  Pool<Entry>& pool_;
  Operation& result_;
  Time compute_;
  bool has_result_ = false;
};

}  // namespace fabrisim
