#include "mpi_replay/trace/window.hpp"

namespace fabrisim {

Operation Window::collective_for(const RankLog& log, CommunicatorId communicator, bool creates) {
  constexpr Bytes address_size_unit_and_key{32};
  Operation operation = creates ? log.collective(Collective::allgather, communicator, address_size_unit_and_key)
                                : log.collective(Collective::barrier, communicator, {});
  operation.internal = true;
  return operation;
}

void Window::create() { log_->add(collective_for(*log_, communicator_, true)); }

void Window::fence() {
  call(RmaCall::flush, all_targets);
  log_->add(collective_for(*log_, communicator_, false));
}

Operation Window::access(RmaCall call, RankId target, Bytes bytes) const {
  return {.bytes = bytes,
          .peer = target,
          .tag = static_cast<std::int32_t>(number_),
          .kind = OpKind::one_sided,
          .rma = call};
}

void Window::call(RmaCall call, RankId target, Bytes bytes) {
  log_->add(access(call, target, bytes), moves_data(call) ? log_->new_request() : blocking);
}

void Window::lock(RankId target, bool exclusive) {
  const RmaCall kind = exclusive ? RmaCall::lock_exclusive : RmaCall::lock_shared;
  locks_[target] = {log_->add(access(kind, target)), kind};
}

void Window::take_lock_late(RankId target) {
  const auto held = locks_.find(target);
  if (held == locks_.end()) return;
  log_->drop(held->second.first);
  call(held->second.second, target);
}

void Window::unlock(RankId target) {
  locks_.erase(target);
  call(RmaCall::flush, target);
  call(RmaCall::unlock, target);
}

Operation Window::epoch_message(OpKind kind, RankId peer, EpochMessage about) const {
  return {.communicator = communicator_,
          .peer = peer,
          .tag = internal_tag(2 * number_ + static_cast<std::uint32_t>(about)),
          .kind = kind,
          .mode = SendMode::unanswered,
          .internal = true};
}

void Window::notify(OpKind kind, const std::vector<RankId>& peers, EpochMessage about) {
  for (const RankId peer : peers) log_->add(epoch_message(kind, peer, about));
}

void Window::post(std::vector<RankId> origins) {
  origins_ = std::move(origins);
  notify(OpKind::send, origins_, EpochMessage::posted);
}

void Window::start(std::vector<RankId> targets) {
  targets_ = std::move(targets);
  first_post_ = log_->next_index();
  notify(OpKind::receive, targets_, EpochMessage::posted);
}

void Window::start_without_waiting() {
  for (LogIndex log_index = first_post_; const RankId target : targets_)
    log_->replace(log_index++, epoch_message(OpKind::receive, target, EpochMessage::posted),
                  awaited_posts_.emplace_back(log_->new_request()));
}

void Window::await_posts() {
  for (const RequestId request : std::exchange(awaited_posts_, {})) log_->wait(request);
}

void Window::complete() {
  call(RmaCall::flush, all_targets);
  notify(OpKind::send, std::exchange(targets_, {}), EpochMessage::completed);
}

void Window::wait() { notify(OpKind::receive, std::exchange(origins_, {}), EpochMessage::completed); }

}  // namespace fabrisim
