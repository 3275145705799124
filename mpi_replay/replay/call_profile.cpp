#include "mpi_replay/replay/call_profile.hpp"

#include <map>

namespace fabrisim {
namespace {

WaitKind wait_kind_of(OpKind kind) {
  switch (kind) {
    case OpKind::send: return WaitKind::late_receiver;
    case OpKind::collective: return WaitKind::at_collective;
    case OpKind::one_sided: return WaitKind::late_target;
    default: return WaitKind::late_sender;
  }
}

}  // namespace

// Messages of one envelope match in order, so both ends can count them alone.
std::uint64_t CallProfile::number_message(RankId rank, const Operation& operation) {
  const bool sends = operation.kind == OpKind::send;
  if ((!sends && operation.kind != OpKind::receive) || std::max(rank, operation.peer) >= spans_.size()) return 0;
  const std::uint64_t envelope =
      hash_of(sends ? rank : operation.peer, sends ? operation.peer : rank, operation.context_id(), operation.tag);
  return hash_of(envelope, messages_[envelope + (sends ? 1 : 0)]++);
}

CallEntry CallProfile::enter(RankId rank, const Operation& operation, Time computed, bool joins_all) {
  Rank& state = ranks_[rank];
  Span& span = state.span;
  span = {.peer = operation.peer,
          .bytes = operation.bytes,
          .communicator = operation.communicator,
          .kind = operation.kind,
          .message = number_message(rank, operation)};
  const std::uint64_t request = pack(rank, operation.request);
  if (const auto started = started_.find(request); operation.kind == OpKind::wait && started != started_.end()) {
    span = started->second;
    started_.erase(started);
    if (span.kind == OpKind::send) span.message = 0;
  } else if (operation.request != blocking && operation.kind != OpKind::wait && operation.kind != OpKind::one_sided) {
    started_[request] = span;
    if (span.kind == OpKind::receive) span.message = 0;
  }
  span.start = engine_.now();
  span.call = operation.call;
  span.site = operation.site;
  CallTime& total = tally(span);
  total.calls += operation.continues ? 0 : 1;
  total.bytes += operation.bytes;

  state.computed = computed;
  state.joins_all = joins_all;
  return state.entry = entry_after(rank, Time(), computed);
}

CallEntry CallProfile::entry_after(RankId rank, Time duration, Time computed) const {
  const Rank& state = ranks_[rank];
  return {rank, state.entry.culprit, state.entry.waited, computed - state.computed_at_wait, engine_.now() + duration};
}

void CallProfile::leave(RankId rank, const CallEntry& latest) {
  Rank& state = ranks_[rank];
  Span& span = state.span;
  if (span.kind == OpKind::nothing) return;
  span.end = engine_.now();
  span.after = latest.time;
  span.after_rank = latest.rank;
  tally(span).time_ps += (span.end - span.start).count();
  if (latest.rank != rank && latest.time > span.start) add_wait(state, latest);
  if (state.joins_all) {
    state.entry.waited = {};
    state.computed_at_wait = state.computed;
  }
  if (rank < spans_.size() && spans_[rank].size() < span_limit / spans_.size() &&
      (span.end > span.start || span.message != 0))
    spans_[rank].push_back(span);
  span.kind = OpKind::nothing;
}

void CallProfile::add_wait(Rank& state, const CallEntry& late) {
  const CallEntry& own = state.entry;
  const Time wait = late.time - own.time;
  const Time excess = std::max(Time(), late.computed - own.computed);
  const Time passed_on = late.culprit == own.rank ? Time() : std::clamp(wait - excess, Time(), late.waited);
  const WaitKind kind = wait_kind_of(state.span.kind);
  if (!passed_on.zero()) tally(state.span, kind, late.culprit).time_ps += passed_on.count();
  if (passed_on < wait) tally(state.span, kind, late.rank).time_ps += (wait - passed_on).count();
  remember_wait(state, late, passed_on);
}

// A short wait does not displace a long one, which the rank may have yet to pass on. It has done so once the short one
// comes round again, or once a rank that is later still names its own culprit. Where ranks work in turn, blame goes
// round in a circle and seems ever new, so short waits also win once they add up.
void CallProfile::remember_wait(Rank& state, const CallEntry& late, Time passed_on) {
  CallEntry& own = state.entry;
  const Span& span = state.span;
  const Time wait = late.time - own.time;
  // An earlier wait fades as the rank computes.
  const Time earlier = std::max(Time(), own.waited - own.computed);
  const bool is_passed_on = passed_on > wait - passed_on + state.lesser_time;
  const RankId culprit = is_passed_on ? late.culprit : late.rank;
  const std::uint64_t call = hash_of(span.call, span.site, span.peer, span.communicator);
  const bool is_new = culprit != own.culprit && !is_passed_on;
  if (is_new && wait < earlier && state.lesser_time + wait < state.culprits_time &&
      std::ranges::count(state.lesser_waits, call) == 0) {
    state.lesser_waits.push_back(call);
    state.lesser_time += wait;
    own.waited = earlier + wait;
  } else {
    state.lesser_time = is_passed_on ? state.lesser_time + wait - passed_on : Time();
    state.culprits_time = wait + (!is_new && state.lesser_waits.empty() ? state.culprits_time : Time());
    state.lesser_waits.clear();
    own.waited = wait + (is_passed_on ? std::min(earlier, late.waited) : culprit == own.culprit ? earlier : Time());
    own.culprit = culprit;
  }
  state.computed_at_wait = state.computed;
}

CallTime& CallProfile::tally(const Span& span, WaitKind kind, RankId culprit) {
  const CallTime fresh{span.call, span.site, kind, culprit};
  return times_.try_emplace(fresh.key(), fresh).first.value();
}

std::vector<CallTime> CallProfile::times() const {
  std::vector<CallTime> all;
  all.reserve(times_.size());
  for (const auto& [key, time] : times_) all.push_back(time);
  return all;
}

void add_call_times(std::vector<CallTime>& all, const std::vector<CallTime>& other, std::int64_t times) {
  std::map<std::uint64_t, CallTime> sums;
  for (const CallTime& own : all) sums.emplace(own.key(), own);
  for (const CallTime& added : other) {
    CallTime& sum =
        sums.try_emplace(added.key(), CallTime{added.call, added.site, added.kind, added.culprit}).first->second;
    sum.time_ps += added.time_ps * times;
    sum.calls += added.calls * times;
    sum.bytes += added.bytes * times;
  }
  all.clear();
  for (const auto& [key, sum] : sums) all.push_back(sum);
}

}  // namespace fabrisim
