#include "mpi_replay/replay/interpreter.hpp"

#include <bit>

namespace fabrisim {

Interpreter::Interpreter(Parts parts, Variation variation, AtEnd at_end)
    : parts_(parts),
      variation_(variation),
      at_end_(at_end),
      stream_(parts.workload.open()),
      ranks_(parts.cores.by_rank<Rank>()),
      times_(parts.cores.by_rank<RankTimes>()) {
  ranks_.each([&](RankId rank) {
    if (ranks_left_++ % (ranks_.size() / 64 + 1) == 0) sample_.push_back(rank);
    if (at_end == AtEnd::stop_the_engine) parts.context.engine.hold();
    parts.cores.compute(rank, Time(), Callback::to<&Interpreter::resume>(this, rank));
  });
}

double Interpreter::share_done() const {
  const double of_collectives = parts_.collectives.share_done();
  double total = 0;
  for (const RankId rank : sample_) {
    const Rank& state = ranks_[rank];
    const bool in_collective = state.state == State::waiting && state.operation.kind == OpKind::collective;
    total +=
        state.state == State::ended ? 1 : std::min(1.0, stream_->share_done(rank, in_collective ? of_collectives : 0));
  }
  return total / static_cast<double>(std::max<std::size_t>(sample_.size(), 1));
}

/// A span stays open, with an end before its start, until the rank goes on to something else.
void Interpreter::trace(RankId rank, std::optional<CallId> call) {
  std::vector<Span>& spans = times_[rank].spans;
  const Time now = parts_.context.engine.now();
  if (!spans.empty() && spans.back().end < spans.back().start) {
    if (spans.back().call == call) return;
    spans.back().end = now;
    if (spans.back().start == now) spans.pop_back();
  }
  if (call && spans.size() < span_limit / variation_.traced_ranks) spans.push_back({now, Time(-1), *call});
}

void Interpreter::resume(RankId rank) {
  Rank& state = ranks_[rank];
  while (!parts_.cores.has_tasks(rank)) {
    if (std::exchange(state.state, State::running) != State::computing) {
      if (!stream_->next(rank, state.operation)) {
        end_pass(rank);
        return;
      }
      if (variation_.buffers_on_gpu && (!state.operation.internal || state.operation.kind != OpKind::collective))
        state.operation.buffer.on_gpu = true;
      if (compute_before(rank, state.operation)) {
        state.state = State::computing;
        return;
      }
    }
    if (execute(rank, state.operation)) {
      state.state = State::waiting;
      return;
    }
  }
  // The program goes on only when the library has given the core back.
  parts_.cores.run(rank, {Callback::to<&Interpreter::resume>(this, rank)});
}

void Interpreter::end_pass(RankId rank) {
  const Time now = parts_.context.engine.now();
  const bool took_time = std::exchange(times_[rank].end, now) != now;
  ++times_[rank].passes;
  if (at_end_ == AtEnd::repeat) {
    stream_->rewind(rank);
    // A pass that takes no time would hold the clock still for ever.
    parts_.cores.compute(rank, took_time ? Time() : microseconds(1), Callback::to<&Interpreter::resume>(this, rank));
    return;
  }
  ranks_[rank].state = State::ended;
  --ranks_left_;
  if (rank < variation_.traced_ranks) trace(rank, std::nullopt);
  last_.keep_later(rank, parts_.context.path());
  if (at_end_ == AtEnd::stop_the_engine) parts_.context.engine.release();
}

bool Interpreter::compute_before(RankId rank, const Operation& operation) {
  Time compute = operation.compute;
  if (variation_.compute_scale != 1) compute = from_seconds(to_seconds(compute) * variation_.compute_scale);
  if (operation.kind == OpKind::flops) {
    compute +=
        parts_.context.machine.node.flops.time_for(std::bit_cast<double>(operation.amount) * variation_.compute_scale);
  }
  if (variation_.jitter != 0 && !compute.zero()) {
    const double draw = Random(variation_.seed, for_jitter, hash_of(rank, times_[rank].compute.count())).fraction();
    compute = from_seconds(to_seconds(compute) * (1 + variation_.jitter * (2 * draw - 1)));
  }
  if (operation.kind == OpKind::gpu) {
    const GpuSpec& gpu = parts_.context.machine.gpu;
    compute +=
        std::array{gpu.launch, gpu.queued_launch, gpu.synchronize}.at(static_cast<std::size_t>(operation.amount));
  }
  const Time recorded = operation.kind == OpKind::recorded ? Time(operation.amount) : Time();
  if ((compute + recorded).zero()) return false;
  if (rank < variation_.traced_ranks) trace(rank, std::nullopt);
  times_[rank].compute += compute;
  times_[rank].recorded += recorded;
  parts_.cores.compute(rank, within_limit(compute + recorded), Callback::to<&Interpreter::resume>(this, rank), recorded,
                       operation.polls);
  return true;
}

Callback Interpreter::completion_of(RankId rank, RequestId request) {
  return Callback::to<&Interpreter::on_complete>(this, pack(rank, request));
}

bool Interpreter::execute(RankId rank, const Operation& operation) {
  const Callback done = completion_of(rank, operation.request);
  const std::uint32_t context_id = (operation.internal ? collective_context : user_context)(operation.communicator);
  if (operation.kind >= OpKind::send && operation.kind != OpKind::gpu) {
    parts_.cores.label(rank, operation.call);
    if (rank < variation_.traced_ranks) trace(rank, operation.call);
  }
  switch (operation.kind) {
    case OpKind::nothing:
    case OpKind::flops:
    case OpKind::gpu:
    case OpKind::recorded: return false;
    case OpKind::mark: times_[rank].marks.push_back(parts_.context.engine.now()); return false;
    case OpKind::wait: return incomplete_.contains(rank, ranks_[rank].requests, operation.request);
    case OpKind::wait_for_any: return true;
    case OpKind::send: {
      if (!operation.internal) p2p_ = {p2p_.messages + 1, p2p_.bytes + operation.bytes};
      const SendMode mode = parts_.workload.info().lacks_receives ? SendMode::unanswered : operation.mode;
      parts_.messenger.send({{operation.peer, rank, context_id, operation.tag},
                             operation.bytes,
                             mode,
                             operation.buffer,
                             operation.is_non_blocking()},
                            done);
      break;
    }
    case OpKind::receive:
      parts_.messenger.receive({rank, operation.peer, context_id, operation.tag}, done, operation.buffer);
      break;
    case OpKind::probe: parts_.messenger.probe({rank, operation.peer, context_id, operation.tag}, done); break;
    case OpKind::one_sided:
      parts_.one_sided.start(
          {operation.rma, rank, operation.peer, static_cast<std::uint32_t>(operation.tag), operation.bytes}, done);
      break;
    case OpKind::collective: start_collective(operation, done); break;
  }
  if (operation.request != blocking) incomplete_.add(rank, ranks_[rank].requests, operation.request);
  return operation.request == blocking;
}

void Interpreter::start_collective(const Operation& operation, Callback done) {
  const Communicator& communicator = parts_.workload.info().communicators[operation.communicator];
  parts_.collectives.start(communicator, operation.communicator, stream_->collective_call(operation, communicator),
                           done);
}

void Interpreter::on_complete(std::uint64_t rank_and_request) {
  const auto rank = static_cast<RankId>(rank_and_request >> 32U);
  const auto request = static_cast<RequestId>(rank_and_request);
  if (request != blocking) {
    incomplete_.remove(rank, ranks_[rank].requests, request);
    stream_->complete(rank, request);
  }
  Rank& state = ranks_[rank];
  if (state.state != State::waiting ||
      (state.operation.request != request && state.operation.kind != OpKind::wait_for_any))
    return;
  state.state = State::running;
  resume(rank);
}

std::vector<Stuck> Interpreter::stuck() {
  std::vector<Stuck> all;
  for (RankId rank = 0; rank < ranks_.size(); ++rank) {
    const Rank& state = ranks_[rank];
    if (state.state != State::ended)
      all.push_back({rank, state.operation, completion_of(rank, state.operation.request)});
  }
  return all;
}

}  // namespace fabrisim
