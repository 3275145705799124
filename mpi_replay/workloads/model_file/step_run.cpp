#include "mpi_replay/workloads/model_file/step_run.hpp"

#include <bit>

#include "mpi_replay/workloads/program.hpp"

namespace fabrisim::model_file {

bool StepRun::next(const Model& model, const Step& step, RankId rank, Operation& operation) {
  const bool computes = step.group->holds(rank);
  const double pace = model.paces[rank];
  for (; stage_ != Stage::done; end_stage(step, rank)) {
    if (stage_ == Stage::flops && computes && step.flops[rank] > 0 && slot_++ == 0) {
      operation = {.amount = std::bit_cast<std::int64_t>(step.flops[rank] * pace), .kind = OpKind::flops};
      return true;
    }
    const bool has_call = next_in_stage(step, rank, operation);
    if (!has_call && stage_ != Stage::rest) continue;
    // Computing goes with the next call, or alone if the rank makes none.
    double seconds = 0;
    if (stage_ > Stage::flops && !std::exchange(has_computed_, true)) seconds += step.compute[rank];
    if (stage_ >= Stage::waits && !std::exchange(has_overlapped_, true)) seconds += step.overlap[rank];
    if (!computes) seconds = 0;
    if (!has_call && seconds == 0) continue;
    if (!has_call) operation = {};
    operation.compute = from_seconds(seconds * pace);
    operation.site = step.site;
    return true;
  }
  stage_ = {};
  turn_ = 0;
  has_computed_ = has_overlapped_ = false;
  return false;
}

void StepRun::end_stage(const Step& step, RankId rank) {
  const bool goes_on = stage_ == Stage::waits && step.in_turn && ++turn_ < step.peers->slots(rank, true);
  stage_ = goes_on ? Stage::receives : static_cast<Stage>(static_cast<int>(stage_) + 1);
  slot_ = 0;
}

bool StepRun::next_in_stage(const Step& step, RankId rank, Operation& operation) {
  switch (stage_) {
    case Stage::pipeline_receives: return step.kind == Step::Kind::pipeline && next_message(step, rank, operation);
    case Stage::receives: return step.kind == Step::Kind::exchange && next_message(step, rank, operation);
    case Stage::sends: return step.peers && next_message(step, rank, operation);
    case Stage::collective:
      return step.kind == Step::Kind::collective && slot_++ == 0 && next_collective(step, rank, operation);
    case Stage::waits: return (step.kind != Step::Kind::wait || step.group->holds(rank)) && next_wait(step, operation);
    default: return false;
  }
}

bool StepRun::next_message(const Step& step, RankId rank, Operation& operation) {
  const bool sends = stage_ == Stage::sends;
  const std::uint32_t slots = step.peers->slots(rank, sends);
  while (slot_ < (step.in_turn ? std::min(slots, 1U) : slots)) {
    const auto message = step.peers->message(rank, sends, turn_ + slot_++);
    if (!message) continue;
    const bool blocks = sends ? step.blocks : step.kind == Step::Kind::pipeline;
    own_requests_ += blocks ? 0 : 1;
    const RequestId request = blocks ? blocking : ++requests_;
    operation = sends ? send_to(message->peer, message->tag, message->bytes, request)
                      : receive_from(message->peer, message->tag, request);
    return true;
  }
  return false;
}

bool StepRun::next_collective(const Step& step, RankId rank, Operation& operation) {
  const Membership own = step.split == nullptr ? Membership{world_communicator, rank} : (*step.split)[rank];
  if (own.position == Group::outside) return false;
  operation = without_blocking(step.collective, step.blocks ? blocking : ++requests_);
  operation.communicator = own.communicator;
  operation.position = own.position;
  return true;
}

bool StepRun::next_wait(const Step& step, Operation& operation) {
  if (step.kind == Step::Kind::wait) own_requests_ = requests_;
  if (slot_ == own_requests_) {
    requests_ -= std::exchange(own_requests_, 0);
    return false;
  }
  operation = wait_for(requests_ - own_requests_ + ++slot_);
  operation.continues = slot_ > 1;
  return true;
}

}  // namespace fabrisim::model_file
