#include "mpi_replay/prepared/window.hpp"

namespace fabrisim {

void Window::run_collective(Collective kind, Bytes bytes) {
  Operation operation = log_->collective(kind, communicator_, bytes);
  operation.internal = true;
  log_->add(operation);
}

void Window::create() {
  constexpr Bytes address_size_unit_and_key{32};
  run_collective(Collective::allgather, address_size_unit_and_key);
}

void Window::fence() {
  call(RmaCall::flush, all_targets);
  run_collective(Collective::barrier, {});
}

void Window::call(RmaCall call, RankId target, Bytes bytes) {
  log_->add({.bytes = bytes,
             .peer = target,
             .tag = static_cast<std::int32_t>(number_),
             .kind = OpKind::one_sided,
             .rma = call},
            moves_data(call) ? log_->new_request() : blocking);
}

void Window::unlock(RankId target) {
  call(RmaCall::flush, target);
  call(RmaCall::unlock, target);
}

void Window::notify(OpKind kind, const std::vector<RankId>& peers, Notice notice) {
  const std::int32_t tag = internal_tag(2 * number_ + static_cast<std::uint32_t>(notice));
  for (const RankId peer : peers) {
    log_->add({.communicator = communicator_,
               .peer = peer,
               .tag = tag,
               .kind = kind,
               .mode = SendMode::unanswered,
               .internal = true});
  }
}

void Window::post(std::vector<RankId> origins) {
  origins_ = std::move(origins);
  notify(OpKind::send, origins_, Notice::posted);
}

void Window::start(std::vector<RankId> targets) {
  targets_ = std::move(targets);
  notify(OpKind::receive, targets_, Notice::posted);
}

void Window::complete() {
  call(RmaCall::flush, all_targets);
  notify(OpKind::send, std::exchange(targets_, {}), Notice::completed);
}

void Window::wait() { notify(OpKind::receive, std::exchange(origins_, {}), Notice::completed); }

}  // namespace fabrisim
