#include "mpi_replay/workloads/call_queue.hpp"

#include <utility>

#include "mpi_replay/workloads/program.hpp"

namespace fabrisim {

void CallQueue::take_stored() {
  if (state_.waited < state_.wait_up_to) {
    result_ = wait_for(++state_.waited);
    result_.continues = true;
    has_result_ = true;
  } else if (!state_.entries.empty()) {
    set_result(pool_.take(state_.entries.pop(pool_)).operation);
  }
}

void CallQueue::add(Operation operation) {
  operation.compute = std::exchange(compute_, Time());
  if (has_result_) {
    state_.entries.push(pool_, pool_.emplace(operation));
  } else {
    set_result(operation);
  }
}

// A waitall is stored as the wait for request 1, with the last request in `amount`.
void CallQueue::add_waitall() {
  Operation first = wait_for(1);
  first.amount = std::exchange(state_.requests, 0);
  state_.has_two_sided_request = false;
  add(first);
}

void CallQueue::set_result(const Operation& operation) {
  result_ = operation;
  has_result_ = true;
  if (operation.kind != OpKind::wait) return;
  state_.waited = 1;
  state_.wait_up_to = static_cast<RequestId>(std::exchange(result_.amount, 0));
}

void CallQueue::end_body() {
  if (!compute_.zero()) add(Operation());
}

RequestId CallQueue::new_request(bool one_sided) {
  if (!one_sided) state_.has_two_sided_request = true;
  return ++state_.requests;
}

void CallQueue::release_one_sided_requests() {
  if (!state_.has_two_sided_request) state_.requests = 0;
}

}  // namespace fabrisim
