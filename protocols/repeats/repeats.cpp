#include "protocols/repeats/repeats.hpp"

#include <bit>

namespace fabrisim {
namespace {

/// The iterations 0 to 8 have a milestone each, and from there each doubling has four.
std::optional<std::size_t> milestone_at(std::int64_t iteration) {
  const auto number = static_cast<std::size_t>(iteration);
  const std::size_t shift = std::max<std::size_t>(std::bit_width(number), 3) - 3;
  if (number >> shift << shift != number) return std::nullopt;
  return 4 * shift + (number >> shift);
}

/// The first iteration from `iteration` on that is taken between two jumps. Its place within each stride follows the
/// golden ratio, which falls in step with no period of the peers or of the machine.
std::int64_t next_taken(std::int64_t iteration, const Jump& from, const Jump& to) {
  const auto taken_in = [&](std::int64_t stride) {
    const std::uint32_t fraction = 0x8000'0000U + 0x9e37'79b9U * static_cast<std::uint32_t>(stride);
    return from.at + stride * from.stride + (fraction * (from.stride - from.run + 1) >> 32);
  };
  const std::int64_t stride = (iteration - from.at) / from.stride;
  return std::clamp(taken_in(taken_in(stride) + from.run <= iteration ? stride + 1 : stride), iteration, to.at);
}

}  // namespace

void Milestone::add(RankId rank, const Path& path) {
  merge({iteration, 1, path.end().count(), path.end(), rank, path});
}

void Milestone::merge(const Milestone& other) {
  if (other.ranks == 0) return;
  if (ranks == 0 || std::pair(other.last.end(), last_rank) > std::pair(last.end(), other.last_rank)) {
    last_rank = other.last_rank;
    last = other.last;
  }
  iteration = other.iteration;
  ranks += other.ranks;
  total_ps += other.total_ps;
  first = std::min(first, other.first);
  quickest_half = std::min(quickest_half, other.quickest_half);
  slowest_half = std::max(slowest_half, other.slowest_half);
}

Milestone Milestone::later_by(const Path& gap) const {
  Milestone later = *this;
  later.total_ps += WideSum{gap.end().count()} * ranks;
  later.first += gap.end();
  later.last.append(gap);
  return later;
}

void LoopProgress::merge(const LoopProgress& other) {
  id = other.id;
  iterations = std::max(iterations, other.iterations);
  items += other.items;
  furthest = std::max(furthest, other.furthest);
  entered = std::max(entered, other.entered);
  ranks_gone += other.ranks_gone;
  varies_peers = varies_peers || other.varies_peers;
  is_joined = is_joined || other.is_joined;
  milestones.resize(std::max(milestones.size(), other.milestones.size()));
  for (std::size_t i = 0; i < other.milestones.size(); ++i) milestones[i].merge(other.milestones[i]);
  held.merge(other.held);
}

Repeats::Repeats(Context& context, Cores& cores)
    : context_(context), cores_(cores), release_(context.engine.add_handler<&Repeats::on_release>(this)) {}

void Repeats::note_milestone(LoopState& state, Cursor& cursor, RankId rank) {
  state.progress.furthest = std::max(state.progress.furthest, cursor.iteration_);
  const auto index = milestone_at(cursor.iteration_);
  if (!index) return;
  std::vector<Milestone>& milestones = state.progress.milestones;
  milestones.resize(std::max(milestones.size(), *index + 1));
  milestones[*index].iteration = cursor.iteration_;
  milestones[*index].add(rank, context_.path());
  const Time now = context_.engine.now();
  if (std::has_single_bit(static_cast<std::uint64_t>(cursor.iteration_))) {
    const Time half = now - std::exchange(cursor.doubled_at_, now);
    milestones[*index].quickest_half = std::min(milestones[*index].quickest_half, half);
    milestones[*index].slowest_half = std::max(milestones[*index].slowest_half, half);
  }
  if (cursor.member_ != 0) return;
  if (cursor.iteration_ == 0) state.progress.entered = now;
  // A joined loop may pause so early that its cost has to be known by the next look.
  if (cursor.iteration_ == 0 && !state.progress.is_joined) return;
  // Half an iteration later the other ranks should have come as far, and no further.
  next_look_ =
      std::min(next_look_, now + (now - state.progress.entered) / std::max<std::int64_t>(cursor.iteration_, 1) / 2);
  context_.engine.checkpoint_after(next_look_);
}

Repeats::Passage Repeats::begin_iteration(Cursor& cursor, RankId rank, Callback resume) {
  const JobLoop& loop = cursor.loops_.front();
  const LoopBody body = loop.by_rank[cursor.member_];
  if (cursor.state_ == nullptr) {
    cursor.state_ = &loops_[cursor.id_];
    cursor.state_->progress.iterations = loop.iterations;
    cursor.state_->progress.varies_peers = loop.varies_peers;
    cursor.state_->progress.is_joined = loop.is_joined;
    cursor.state_->progress.items += body.length;
  }
  LoopState& state = *cursor.state_;
  if (state.is_sampled) note_milestone(state, cursor, rank);
  std::int64_t skipped = 0;
  if (cursor.jumps_ < state.jumps.size() && state.jumps[cursor.jumps_].at == cursor.iteration_) {
    if (cursor.jumps_ == state.released) {
      held_.add({rank, resume, context_.path()});
      state.progress.held.add(rank, context_.path());
      return {.is_held = true};
    }
    skipped = state.jumps[cursor.jumps_++].iterations;
  }
  if (cursor.jumps_ == 1 && state.jumps[0].stride > 1)
    skipped = next_taken(cursor.iteration_, state.jumps[0], state.jumps[1]) - cursor.iteration_;
  const Passage passage{false, skipped, body, cursor.iteration_};
  // After a jump the rank is at the start of an iteration again, and asks once more.
  cursor.position_ += skipped > 0 ? skipped * body.length : 1;
  cursor.iteration_ += std::max<std::int64_t>(skipped, 1);
  cursor.boundary_ = body.start + cursor.iteration_ * body.length;
  if (cursor.iteration_ == loop.iterations) {
    ++state.progress.ranks_gone;
    const std::int64_t position = cursor.position_;
    cursor = cursor.loops_.size() > 1 ? Cursor(cursor.loops_.subspan(1), cursor.member_, cursor.id_ + 1) : Cursor();
    cursor.position_ = position;
  }
  return passage;
}

std::vector<LoopProgress> Repeats::progress() const {
  std::vector<LoopProgress> all;
  for (const auto& [id, state] : loops_) all.emplace_back(state.progress).id = id;
  return all;
}

void Repeats::plan(std::uint64_t id, std::vector<Jump> jumps) {
  LoopState& state = loops_[id];
  state.is_sampled = false;
  state.jumps = std::move(jumps);
  state.progress.milestones = {};
}

void Repeats::release(std::uint64_t id, const Path& gap) {
  LoopState& state = loops_[id];
  ++state.released;
  state.progress.held = {};
  for (const Slot slot : held_.slots()) {
    Held& held = held_[slot];
    held.path.append(gap);
    context_.engine.post(held.path.end(), cores_.unit_of(held.rank), Tie(release_, 0, held.rank)).payload.put(slot);
  }
}

void Repeats::on_release(const Event& event) {
  const Held held = held_.take(event.payload.as<Slot>());
  const Context::PathScope because(context_, held.path);
  cores_.run(held.rank, {held.resume});
}

}  // namespace fabrisim
