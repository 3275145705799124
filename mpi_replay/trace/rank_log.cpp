#include "mpi_replay/trace/rank_log.hpp"

#include <limits>

#include "sim/error.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

std::int32_t checked_tag(std::int64_t tag) {
  if (tag < 0 || tag > std::numeric_limits<std::int32_t>::max()) throw InputError("{} is not a valid tag", tag);
  return static_cast<std::int32_t>(tag);
}

}  // namespace

Bytes message_size(std::int64_t count, Bytes element) {
  if (count < 0 || static_cast<double>(count) * element.real() > size_limit.real()) {
    throw InputError("{} elements of {} are outside the limits of 0 to {}", count, show(element), show(size_limit));
  }
  return element * count;
}

void RankLog::begin_call(CallId call, SiteId site) {
  call_ = call;
  site_ = site;
  call_has_operation_ = false;
  in_earlier_calls_ = in_mpi_.value_or(Time());
  follows_failed_poll_ = std::exchange(poll_failed_, false);
  builder_.count_call(call);
}

void RankLog::fail_poll(Time gap) {
  poll_failed_ = true;
  builder_.count_failed_poll(follows_failed_poll_ ? gap : Time());
  const std::int64_t since_ns = compute_.count() / nanoseconds(1).count();
  if (poll_run_ && poll_run_->extend(since_ns)) {
    all_compute_ = within_limit(all_compute_ + compute_);
    buffer_.back().compute += std::exchange(compute_, {});
    buffer_.back().polls = poll_run_->polls();
    times_.back() = all_compute_ + in_earlier_calls_;
    return;
  }
  add({.polls = 1});
  poll_run_.emplace().extend(since_ns);
}

void RankLog::fail_polls(Time gap, std::uint32_t polls) {
  poll_failed_ = true;
  builder_.count_failed_poll(gap);
  add({.polls = polls});
}

void RankLog::note_duration(FunctionKind kind, Time duration) {
  const bool counts = kind != FunctionKind::init && kind != FunctionKind::finalize && kind != FunctionKind::work;
  in_mpi_ = within_limit(in_mpi_.value_or(Time()) + (counts ? duration : Time()));
}

RequestId RankLog::new_request() {
  if (++requests_ == blocking) ++requests_;
  return requests_;
}

std::uint32_t RankLog::peer_position(CommunicatorId id, std::int64_t peer) const {
  const Communicator& members = builder_.communicator(id);
  const PositionRange side = peer_group(members.size(), members.split(), builder_.position_in(id, rank_));
  if (peer < 0 || peer >= side.size)
    throw InputError("there is no rank {}; ranks run from 0 to {}", peer, side.size - 1);
  return side.first + static_cast<std::uint32_t>(peer);
}

Operation RankLog::send(CommunicatorId id, std::int64_t to, std::int64_t tag, Bytes bytes, SendMode mode) const {
  return {.bytes = message_size(bytes.count(), Bytes(1)),
          .communicator = id,
          .peer = peer_rank(id, to),
          .tag = checked_tag(tag),
          .kind = OpKind::send,
          .mode = mode};
}

Operation RankLog::receive(CommunicatorId id, std::int64_t from, std::int64_t tag) const {
  return {.communicator = id,
          .peer = from < 0 ? any_source : peer_rank(id, from),
          .tag = tag < 0 ? any_tag : checked_tag(tag),
          .kind = OpKind::receive};
}

Operation RankLog::collective(Collective kind, CommunicatorId id, Bytes bytes, std::int64_t root) const {
  const bool between_groups = builder_.communicator(id).split() != 0;
  Operation operation{.bytes = message_size(bytes.count(), Bytes(1)),
                      .communicator = id,
                      .position = builder_.position_in(id, rank_),
                      .kind = OpKind::collective,
                      .collective = kind};
  if (is_rooted(kind)) operation.peer = between_groups && root < 0 ? root_unknown : peer_position(id, root);
  // The two groups' sizes may differ, and most of the root's group is not told who the root is.
  if (between_groups) pool_sizes(operation);
  return operation;
}

void RankLog::list_sizes(Operation& operation, std::span<const Bytes> sizes, std::span<const Bytes> receive_sizes) {
  const Communicator& members = builder_.communicator(operation.communicator);
  const PositionRange peers = peer_group(members.size(), members.split(), operation.position);
  const bool by_pair = has_sizes_by_pair(operation.collective);
  if (sizes.size() != peers.size || (by_pair && receive_sizes.size() != peers.size)) {
    throw InputError("a collective on {} ranks lists {} sizes", peers.size, sizes.size());
  }
  std::vector<Bytes> table(std::size_t{members.size()} * (by_pair ? 2 : 1));
  std::copy(sizes.begin(), sizes.end(), table.begin() + peers.first);
  if (by_pair) std::copy(receive_sizes.begin(), receive_sizes.end(), table.begin() + members.size() + peers.first);
  const auto bytes = std::as_bytes(std::span(table));
  operation.sizes = Sizes::listed;
  operation.amount = builder_.store().file().reserve(std::ssize(bytes));
  builder_.store().file().write(operation.amount, bytes);
}

void RankLog::pool_sizes(Operation& operation, Bytes received) {
  operation.sizes = Sizes::pooled;
  operation.amount = received.count();
}

LogIndex RankLog::add(Operation operation, RequestId request) {
  if (buffer_.size() == buffer_size_) flush();
  poll_run_.reset();
  all_compute_ = within_limit(all_compute_ + compute_);
  operation.compute = std::exchange(compute_, {});
  operation.call = call_;
  operation.site = site_;
  operation.continues = std::exchange(call_has_operation_, true);
  operation.request = request;
  buffer_.push_back(operation);
  times_.push_back(all_compute_ + in_earlier_calls_);
  return flushed_ + std::ssize(buffer_) - 1;
}

LogIndex RankLog::keep_recorded(Time duration, Ambiguity ambiguity) {
  return add({.amount = within_limit(duration).count(), .kind = OpKind::recorded, .ambiguity = ambiguity});
}

void RankLog::lose(std::string_view reason, Time duration) {
  builder_.lose(call_, reason);
  keep_recorded(duration);
}

void RankLog::exchange(const std::optional<Operation>& send, const std::optional<Operation>& receive) {
  const RequestId request = send && receive ? new_request() : blocking;
  if (receive) add(*receive, request);
  if (send) add(*send);
  if (request != blocking) wait(request);
}

Operation RankLog::context_agreement(CommunicatorId parent) const {
  constexpr Bytes context_mask{256};
  Operation operation = collective(Collective::allreduce, parent, context_mask);
  operation.internal = true;
  return operation;
}

Operation RankLog::colour_exchange(CommunicatorId parent) const {
  constexpr Bytes colour_and_key{8};
  Operation operation = collective(Collective::allgather, parent, colour_and_key);
  operation.internal = true;
  return operation;
}

void RankLog::agree_on_communicator(CommunicatorId parent, bool is_split) {
  if (is_split) add(colour_exchange(parent));
  add(context_agreement(parent));
}

void RankLog::replace(LogIndex log_index, Operation operation, RequestId request) {
  std::vector<Operation> stored;
  if (log_index < flushed_) builder_.store().read(rank_, log_index, 1, stored);
  Operation& old = stored.empty() ? buffer_[static_cast<std::size_t>(log_index - flushed_)] : stored.front();
  operation.compute = old.compute;
  operation.call = old.call;
  operation.site = old.site;
  operation.continues = old.continues;
  operation.request = request;
  old = operation;
  if (!stored.empty()) builder_.store().write(rank_, log_index, stored);
}

void RankLog::flush() {
  builder_.store().write(rank_, flushed_, buffer_);
  builder_.store().write_times(rank_, flushed_, times_);
  flushed_ += std::ssize(buffer_);
  buffer_.clear();
  times_.clear();
}

void RankLog::close() {
  if (!compute_.zero()) add({});
  if (in_mpi_) builder_.add_recorded_time(all_compute_, *in_mpi_);
  flush();
}

}  // namespace fabrisim
