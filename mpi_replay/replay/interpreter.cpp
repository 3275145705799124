#include "mpi_replay/replay/interpreter.hpp"

#include <bit>
#include <stdexcept>

#include "mpi_replay/trace/program_loops.hpp"

namespace fabrisim {

Interpreter::Interpreter(const Context& context, const Workload& workload, Nodes& nodes, CommunicationLibrary& library,
                         Variation variation, AtEnd at_end, Repeats* repeats, CallProfile* profile)
    : context_(context),
      workload_(workload.info()),
      observers_(nodes.observers()),
      nodes_(nodes),
      cores_(nodes.cores()),
      gpu_streams_(nodes.gpu_streams()),
      library_(library),
      variation_(variation),
      at_end_(at_end),
      stream_(workload.open()),
      ranks_(cores_.by_rank<Rank>()),
      times_(cores_.by_rank<RankTimes>()),
      repeats_(repeats),
      profile_(profile) {
  if (repeats != nullptr && !workload.loops().empty())
    looping_.emplace(context.engine, ranks_.size(), [&](RankId rank) { return cores_.unit_of(rank); });
  ranks_.each([&](RankId rank) {
    if (looping_) (*looping_)[rank].cursor = {workload.loops(), rank, 0};
    if (ranks_left_++ % (ranks_.size() / 64 + 1) == 0) sample_.push_back(rank);
    if (at_end == AtEnd::stop_the_engine) context_.engine.hold();
    cores_.compute(rank, Time(), Callback::to<&Interpreter::resume>(this, rank));
  });
}

double Interpreter::share_done() const {
  const double of_collectives = library_.collectives_share_done();
  double total = 0;
  for (const RankId rank : sample_) {
    const Rank& state = ranks_[rank];
    const bool in_collective = state.state == State::waiting && state.operation.kind == OpKind::collective;
    total +=
        state.state == State::ended ? 1 : std::min(1.0, stream_->share_done(rank, in_collective ? of_collectives : 0));
  }
  return total / static_cast<double>(std::max<std::size_t>(sample_.size(), 1));
}

bool Interpreter::may_go_on(RankId rank) {
  Looping& looping = looping_.value()[rank];
  while (true) {
    const auto [is_held, skipped, body, iteration] =
        repeats_->pass(looping.cursor, rank, Callback::to<&Interpreter::resume>(this, rank));
    if (skipped == 0) return !is_held;
    stream_->skip(rank, body, skipped);
    if (body.request_step == 0) continue;
    const RequestId by = static_cast<RequestId>(skipped) * body.request_step;
    RequestId first = body.first_request + static_cast<RequestId>(iteration) * body.request_step;
    for (const auto& earlier : looping.renumberings) first -= first >= earlier.first ? earlier.by : 0;
    looping.renumberings.push_back({first + by, by});
  }
}

void Interpreter::adapt(RankId rank, Operation& operation) const {
  if (variation_.buffers_on_gpu && (!operation.internal || operation.kind != OpKind::collective))
    operation.buffer.on_gpu = true;
  if (!looping_) return;
  for (const auto [first, by] : (*looping_)[rank].renumberings)
    operation.request -= operation.request >= first ? by : 0;
}

void Interpreter::resume(RankId rank) {
  Rank& state = ranks_[rank];
  while (!cores_.has_tasks(rank)) {
    if (std::exchange(state.state, State::running) != State::computing) {
      if (profile_ != nullptr) profile_->leave(rank, context_.path().latest_call());
      if (looping_ && !may_go_on(rank)) return;
      if (!stream_->next(rank, state.operation)) {
        if (!waits_at_end(rank)) end_pass(rank);
        return;
      }
      adapt(rank, state.operation);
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
  cores_.run(rank, {Callback::to<&Interpreter::resume>(this, rank)});
}

// A recorded program may have freed or cancelled what it never waits for.
bool Interpreter::waits_at_end(RankId rank) {
  Rank& state = ranks_[rank];
  const RequestId open = workload_.is_generated ? incomplete_.any(rank, state.requests) : blocking;
  if (open == blocking) return false;
  state.operation.kind = OpKind::wait;
  state.operation.request = open;
  state.state = State::waiting;
  return true;
}

void Interpreter::end_pass(RankId rank) {
  const Time now = context_.engine.now();
  const bool took_time = std::exchange(times_[rank].end, now) != now;
  ++times_[rank].passes;
  if (at_end_ == AtEnd::repeat) {
    stream_->rewind(rank);
    // A pass that takes no time would hold the clock still for ever.
    cores_.compute(rank, took_time ? Time() : microseconds(1), Callback::to<&Interpreter::resume>(this, rank));
    return;
  }
  ranks_[rank].state = State::ended;
  --ranks_left_;
  observers_.notify<&Observer::on_rank_end>(rank);
  last_.keep_later(rank, context_.path());
  if (at_end_ == AtEnd::stop_the_engine) context_.engine.release();
}

Time Interpreter::compute_time(RankId rank, const Operation& operation) const {
  Time compute = operation.compute;
  const auto& own_scales = variation_.rank_compute_scales;
  const double scale = variation_.compute_scale * (rank < own_scales.size() ? own_scales[rank] : 1);
  if (scale != 1) compute = from_seconds(to_seconds(compute) * scale);
  if (operation.kind == OpKind::flops)
    compute += cores_.time_for_flops(std::bit_cast<double>(operation.amount) * scale);
  if (operation.kind == OpKind::gpu_work ||
      (operation.kind == OpKind::concurrent_work && (operation.amount != 0 || !operation.bytes.zero()))) {
    const Time work = context_.machine.gpu.time_for(std::bit_cast<double>(operation.amount), operation.bytes);
    compute += scale == 1 ? work : from_seconds(to_seconds(work) * scale);
  }
  if (variation_.jitter != 0 && !compute.zero()) {
    const std::int64_t place = is_concurrent(operation.kind) ? operation.request : times_[rank].compute.count();
    const double draw = Random(variation_.seed, for_jitter, hash_of(rank, place)).fraction();
    compute = from_seconds(to_seconds(compute) * (1 + variation_.jitter * (2 * draw - 1)));
  }
  // Driving a GPU is the machine's cost, so it is neither scaled nor jittered.
  if (operation.kind == OpKind::gpu) compute += gpu_streams_.host_time(static_cast<GpuStep>(operation.amount));
  return compute;
}

bool Interpreter::compute_before(RankId rank, const Operation& operation) {
  if (is_concurrent(operation.kind)) return false;
  const Time compute = compute_time(rank, operation);
  const Time recorded = operation.kind == OpKind::recorded ? Time(operation.amount) : Time();
  if ((compute + recorded).zero()) return false;
  times_[rank].compute += compute;
  times_[rank].recorded += recorded;
  const Time duration = within_limit(compute + recorded);
  // A rank that polls gives the library its core sooner.
  if (profile_ != nullptr && operation.polls <= 1)
    cores_.note_call(profile_->entry_after(rank, duration, times_[rank].compute + times_[rank].recorded));
  cores_.compute(rank, duration, Callback::to<&Interpreter::resume>(this, rank), recorded, operation.polls);
  return true;
}

Callback Interpreter::completion_of(RankId rank, RequestId request) {
  return Callback::to<&Interpreter::on_complete, &Interpreter::prefetch_completion>(this, pack(rank, request));
}

bool Interpreter::execute(RankId rank, const Operation& operation) {
  switch (operation.kind) {
    case OpKind::nothing:
    case OpKind::flops:
    case OpKind::gpu:
    case OpKind::gpu_work:
    case OpKind::recorded: return false;
    case OpKind::mark: times_[rank].marks.push_back(context_.engine.now()); return false;
    case OpKind::concurrent_work:
    case OpKind::concurrent_recorded: start_concurrent(rank, operation); return false;
    case OpKind::wait_for_any: wait_for_any(rank, operation); return true;
    default: break;
  }
  enter_call(rank, operation);
  if (operation.kind == OpKind::wait) return incomplete_.contains(rank, ranks_[rank].requests, operation.request);
  call_library(rank, operation);
  if (operation.request != blocking) incomplete_.add(rank, ranks_[rank].requests, operation.request);
  return operation.request == blocking;
}

void Interpreter::enter_call(RankId rank, const Operation& operation) {
  cores_.label(rank, operation.call);
  if (profile_ == nullptr) return;
  const Time computed = times_[rank].compute + times_[rank].recorded;
  cores_.note_call(profile_->enter(rank, operation, computed, joins_all(operation, workload_)));
}

void Interpreter::wait_for_any(RankId rank, Operation operation) {
  // Waiting behind concurrent work is not time in the library. The end of that work leads to another wait.
  if (const auto busy = busy_.find(rank); busy != busy_.end() && busy->second.until > context_.engine.now()) return;
  if (operation.request != blocking) {
    const bool is_collective = static_cast<OpKind>(operation.amount) == OpKind::collective;
    operation.kind = is_collective ? OpKind::collective : OpKind::wait;
  }
  enter_call(rank, operation);
}

void Interpreter::start_concurrent(RankId rank, const Operation& operation) {
  const bool computes = operation.kind == OpKind::concurrent_work;
  const Time duration = within_limit(computes ? compute_time(rank, operation) : Time(operation.amount));
  const Time now = context_.engine.now();
  const auto extend = [&](Time& until) {
    const Time from = std::max(until, now);
    until = std::max(until, now + duration);
    return until - from;
  };
  Busy& busy = busy_[rank];
  const Time more_compute = computes ? extend(busy.computing_until) : Time();
  times_[rank].compute += more_compute;
  times_[rank].recorded += extend(busy.until) - more_compute;
  announce_computing(rank, busy);
  incomplete_.add(rank, ranks_[rank].requests, operation.request);
  cores_.run_beside(rank, duration, computes ? Cause::compute : Cause::recorded, operation.request,
                    Callback::to<&Interpreter::on_concurrent_end>(this, pack(rank, operation.request)));
}

void Interpreter::on_concurrent_end(std::uint64_t rank_and_request) {
  const auto rank = static_cast<RankId>(rank_and_request >> 32U);
  if (observers_.any()) announce_computing(rank, busy_[rank]);
  on_complete(rank_and_request);
}

// Observers count from the present, so they hear of a stretch only once the one before it is over.
void Interpreter::announce_computing(RankId rank, Busy& busy) {
  const Time now = context_.engine.now();
  if (busy.announced_until > now || busy.computing_until <= now) return;
  busy.announced_until = busy.computing_until;
  observers_.notify<&Observer::on_compute>(rank, busy.computing_until);
}

void Interpreter::call_library(RankId rank, const Operation& operation) {
  const Callback done = completion_of(rank, operation.request);
  const std::uint32_t context_id = operation.context_id();
  switch (operation.kind) {
    case OpKind::send:
      if (!operation.internal) p2p_ = {p2p_.messages + 1, p2p_.bytes + operation.bytes};
      library_.send({.key = {operation.peer, rank, context_id, operation.tag},
                     .bytes = operation.bytes,
                     .mode = workload_.lacks_receives ? SendMode::unanswered : operation.mode,
                     .buffer = operation.buffer,
                     .has_request = operation.is_non_blocking()},
                    done);
      break;
    case OpKind::receive:
      library_.receive({rank, operation.peer, context_id, operation.tag}, operation.buffer, done);
      break;
    case OpKind::write: nodes_.write(rank, operation.peer, operation.bytes, operation.buffer.on_gpu, done); break;
    case OpKind::probe: library_.probe({rank, operation.peer, context_id, operation.tag}, done); break;
    case OpKind::one_sided:
      library_.one_sided({operation.rma, rank, operation.peer, static_cast<std::uint32_t>(operation.tag),
                          operation.bytes, operation.buffer.on_gpu},
                         done);
      break;
    case OpKind::collective: {
      const Communicator& communicator = workload_.communicators[operation.communicator];
      library_.collective(communicator, operation.communicator, stream_->collective_call(operation, communicator),
                          done);
      break;
    }
    default: throw std::logic_error("an operation that is no call of the library");
  }
}

void Interpreter::prefetch_completion(std::uint64_t rank_and_request) const {
  const auto rank = static_cast<RankId>(rank_and_request >> 32U);
  prefetch(ranks_[rank]);
  stream_->prefetch_after(rank, static_cast<RequestId>(rank_and_request));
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

std::vector<BlockedRank> Interpreter::blocked_ranks() {
  std::vector<BlockedRank> all;
  for (RankId rank = 0; rank < ranks_.size(); ++rank) {
    const Rank& state = ranks_[rank];
    if (state.state != State::ended)
      all.push_back({rank, state.operation, completion_of(rank, state.operation.request)});
  }
  return all;
}

}  // namespace fabrisim
