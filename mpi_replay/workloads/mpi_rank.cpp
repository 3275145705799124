// The calls of MpiRank: each checks its arguments, and adds one Operation to the rank's queue.

#include <fmt/format.h>

#include <limits>

#include "mpi_replay/workloads/call_queue.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "mpi_replay/workloads/skeleton.hpp"
#include "sim/error.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {

MpiRank::MpiRank(const Skeleton& skeleton, CallQueue& queue, RankId rank, std::int64_t iteration, std::int64_t index)
    : skeleton_(&skeleton),
      queue_(&queue),
      iteration_(iteration),
      index_(index),
      world_rank_(rank),
      position_(rank),
      size_(skeleton.ranks()) {}

std::int64_t MpiRank::iteration() const {
  queue_->note_varying();
  return iteration_;
}

MpiRank MpiRank::on(CommunicatorSplit split) const {
  const auto number = static_cast<std::size_t>(split);
  if (number >= skeleton_->splits_.size()) refuse("`on` needs a split that this skeleton has made");
  const auto [communicator, position] = skeleton_->splits_[number][world_rank_];
  MpiRank view = *this;
  view.communicator_ = communicator;
  view.position_ = position;
  view.size_ = skeleton_->communicators_[communicator].size();
  return view;
}

MpiRank MpiRank::with_buffer(Buffer buffer) const {
  if ((buffer.on_gpu || buffer.triggered) && !skeleton_->needs_gpus_)
    refuse("a buffer on a GPU needs Skeleton::require_gpus");
  MpiRank view = *this;
  view.buffer_ = buffer;
  return view;
}

MpiRank MpiRank::with_element_size(Bytes element) const {
  if (element <= Bytes()) refuse("an element must have at least one byte");
  MpiRank view = *this;
  view.element_bytes_ = element_size(element.count());
  return view;
}

MpiRank MpiRank::in_neighbourhood_collective() const {
  MpiRank view = *this;
  view.in_neighbourhood_collective_ = true;
  return view;
}

void MpiRank::compute(Time time) const {
  if (time < Time() || time > time_limit - queue_->pending_compute())
    refuse(fmt::format("compute takes a time from 0 to {}, not {:g} s", show(time_limit), to_seconds(time)));
  queue_->compute(time);
}

void MpiRank::gpu(GpuStep step) const {
  if (!skeleton_->needs_gpus_) refuse("a call to a GPU needs Skeleton::require_gpus");
  queue_->add(gpu_step(step));
}

void MpiRank::send(std::int64_t to, Bytes bytes, std::int64_t tag) const { add_send(to, bytes, tag, blocking); }
void MpiRank::receive(std::int64_t from, std::int64_t tag) const { add_receive(from, tag, blocking); }

MpiRequest MpiRank::isend(std::int64_t to, Bytes bytes, std::int64_t tag) const {
  return add_send(to, bytes, tag, queue_->new_request(false));
}

MpiRequest MpiRank::irecv(std::int64_t from, std::int64_t tag) const {
  return add_receive(from, tag, queue_->new_request(false));
}

void MpiRank::wait(MpiRequest request) const {
  const auto number = static_cast<RequestId>(request);
  if (number == blocking || number > queue_->requests())
    refuse("wait needs a request that this rank has started since its last waitall");
  queue_->add(wait_for(number));
}

void MpiRank::waitall() const { queue_->add_waitall(); }

void MpiRank::collective(Collective kind, Bytes bytes, std::int64_t root) const {
  add_collective(kind, bytes, root, blocking);
}

MpiRequest MpiRank::icollective(Collective kind, Bytes bytes, std::int64_t root) const {
  return add_collective(kind, bytes, root, queue_->new_request(false));
}

void MpiRank::put(std::int64_t target, Bytes bytes) const { add_one_sided(RmaCall::put, target, bytes, blocking); }

void MpiRank::accumulate(std::int64_t target, Bytes bytes) const {
  add_one_sided(RmaCall::accumulate, target, bytes, blocking);
}

void MpiRank::get_accumulate(std::int64_t target, Bytes bytes) const {
  add_one_sided(RmaCall::atomic, target, bytes, blocking);
}

MpiRequest MpiRank::rget(std::int64_t target, Bytes bytes) const {
  return add_one_sided(RmaCall::get, target, bytes, queue_->new_request(true));
}

MpiRequest MpiRank::rget_accumulate(std::int64_t target, Bytes bytes) const {
  return add_one_sided(RmaCall::atomic, target, bytes, queue_->new_request(true));
}

void MpiRank::flush_all() const {
  queue_->add(access_to(all_targets, RmaCall::flush));
  queue_->release_one_sided_requests();
}

void MpiRank::flush_local_all() const {
  queue_->add(access_to(all_targets, RmaCall::flush_local));
  queue_->release_one_sided_requests();
}

MpiRequest MpiRank::iwrite(std::int64_t stripe, Bytes bytes) const {
  if (!skeleton_->needs_storage_) refuse("a write needs Skeleton::require_storage");
  return add(
      write_stripe(static_cast<std::uint32_t>(stripe), checked_size("a write", bytes), queue_->new_request(false)));
}

void MpiRank::refuse(const std::string& cause) const {
  throw InputError("rank {}, iteration {}: {}", world_rank_, iteration_, cause);
}

std::uint32_t MpiRank::position_of(std::string_view call, std::int64_t rank) const {
  if (rank < 0 || rank >= size_) {
    refuse(fmt::format("{} names rank {}, but {} has ranks 0 to {}", call, rank,
                       communicator_ == world_communicator ? "the job" : "its communicator", size_ - 1));
  }
  return static_cast<std::uint32_t>(rank);
}

RankId MpiRank::world_rank_of(std::string_view call, std::int64_t rank) const {
  return skeleton_->communicators_[communicator_].member(position_of(call, rank));
}

Bytes MpiRank::checked_size(std::string_view call, Bytes bytes) const {
  if (bytes < Bytes() || bytes > size_limit)
    refuse(fmt::format("{} takes a size from 0 to {}, not {} bytes", call, show(size_limit), bytes.count()));
  return bytes;
}

std::int32_t MpiRank::checked_tag(std::string_view call, std::int64_t tag) const {
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  if (tag < 0 || tag > most) refuse(fmt::format("{} takes a tag from 0 to {}, not {}", call, most, tag));
  return in_neighbourhood_collective_ ? internal_tag(static_cast<std::uint32_t>(tag)) : static_cast<std::int32_t>(tag);
}

MpiRequest MpiRank::add_send(std::int64_t to, Bytes bytes, std::int64_t tag, RequestId request) const {
  const std::string_view call = "a send";
  Operation operation = send_to(world_rank_of(call, to), checked_tag(call, tag), checked_size(call, bytes), request);
  operation.internal = in_neighbourhood_collective_;
  return add(operation);
}

MpiRequest MpiRank::add_receive(std::int64_t from, std::int64_t tag, RequestId request) const {
  const std::string_view call = "a receive";
  if ((from == any_source || tag == any_tag) && !skeleton_->has_wildcards_)
    refuse("a receive with any_source or any_tag needs Skeleton::allow_wildcards");
  Operation operation = receive_from(from == any_source ? fabrisim::any_source : world_rank_of(call, from),
                                     tag == any_tag ? fabrisim::any_tag : checked_tag(call, tag), request);
  operation.internal = in_neighbourhood_collective_;
  return add(operation);
}

MpiRequest MpiRank::add_collective(Collective kind, Bytes bytes, std::int64_t root, RequestId request) const {
  const std::string_view call = name_of(kind);
  if (root != 0 && !is_rooted(kind)) refuse(fmt::format("{} has no root", call));
  return add(
      without_blocking(take_part_in(kind, position_, checked_size(call, bytes), position_of(call, root)), request));
}

MpiRequest MpiRank::add_one_sided(RmaCall call, std::int64_t target, Bytes bytes, RequestId request) const {
  const std::string_view name = "a one-sided call";
  return add(access_to(world_rank_of(name, target), call, checked_size(name, bytes), request));
}

MpiRequest MpiRank::add(Operation operation) const {
  operation.communicator = communicator_;
  operation.element_bytes = element_bytes_;
  operation.buffer = buffer_;
  queue_->add(operation);
  return MpiRequest{operation.request};
}

}  // namespace fabrisim
