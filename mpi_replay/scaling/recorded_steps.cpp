#include "mpi_replay/scaling/recorded_steps.hpp"

#include <cmath>

#include "sim/containers/hash_map.hpp"

namespace fabrisim::scaling {
namespace {

using Pattern = TrafficKind::Pattern;

/// Members may call one collective from different sites, so a rank answers for all on a communicator or for none.
TrafficKind unit_of(const TrafficKind& kind) { return kind.is_collective() ? kind.family() : kind; }

/// Splits one rank's sizes of a kind where they jump by half, and at every factor of 8.
class SizeClusters {
 public:
  explicit SizeClusters(const Sizes& sizes) {
    const double all = sizes.count();
    double before = 0;
    double last = 0;
    for (const auto& [bytes, count] : sizes.counts()) {
      if (starts_.empty() || bytes > 1.5 * last + 8 || bytes > 8 * starts_.rbegin()->first + 64)
        starts_[bytes] = before / all;
      before += count;
      last = bytes;
    }
  }

  [[nodiscard]] std::pair<double, double> quantiles_of(double bytes) const {
    const auto next = starts_.upper_bound(bytes);
    return {std::prev(next)->second, next == starts_.end() ? 1 : next->second};
  }

 private:
  std::map<double, double> starts_;
};

/// A step, and how many steps of the first rank come before it. That rank's own have odd places.
struct PlacedStep {
  std::int64_t place;
  RecordedStep step;
};

/// Turns one rank's operations into steps. A step of messages runs from a send to the next wait.
class Track {
 public:
  /// `meetings` has the place of each message and collective of the first rank, which fills it in.
  Track(const Census& census, RankId rank, const std::set<TrafficKind>& own, bool keeps_work,
        HashMap<std::int64_t>& meetings, std::vector<PlacedStep>& steps)
      : census_(census),
        job_(*census.job),
        rank_(rank),
        role_(job_.role_of[rank]),
        own_(own),
        keeps_work_(keeps_work),
        is_first_(steps.empty() && meetings.empty()),
        meetings_(meetings),
        steps_(steps) {}

  void read() {
    std::map<TrafficKind, Sizes> sizes;
    job_.read(rank_, [&](const Operation& operation, OperationStream& stream) {
      if (const auto moved = census_.classifier.classify(rank_, operation, stream))
        sizes[moved->kind].add(moved->bytes);
    });
    for (const auto& [kind, own] : sizes) clusters_.emplace(kind, own);
    job_.read(rank_, [&](const Operation& operation, OperationStream& stream) { see(operation, stream); });
    flush_work();
  }

 private:
  void see(const Operation& operation, OperationStream& stream) {
    for (const auto unit : {WorkKind::seconds, WorkKind::flops}) {
      if (const double work = work_of(operation).at(unit); keeps_work_ && work > 0)
        pending_[{role_, unit, job_.caller_of(operation)}] += work;
    }
    if (operation.kind != OpKind::nothing) latest_ = job_.caller_of(operation);
    const std::optional<Transferred> moved = census_.classifier.classify(rank_, operation, stream);
    const bool is_own = moved && own_.contains(unit_of(moved->kind));
    // With roles, a step's computing would be that of all its ranks.
    if (moved && moved->kind.is_collective() &&
        (!is_own || moved->kind.role != role_ || (moved->kind.pattern == Pattern::world && job_.roles.size() > 1)))
      flush_work();
    if (operation.kind == OpKind::receive && operation.request != blocking) {
      started_[operation.request] = operation;
    } else if (operation.kind == OpKind::receive || operation.kind == OpKind::wait ||
               (operation.kind == OpKind::one_sided && !moves_data(operation.rma))) {
      see_wait(operation);
    } else if (moved) {
      collecting_.reset();
      const std::uint64_t id = number_of(operation);
      meet(id, false);
      if (is_own) add_transfer(operation, *moved);
      meet(id, true);
    }
  }

  void see_wait(const Operation& wait) {
    const auto started = started_.extract(wait.request);
    const Operation& awaited = wait.kind == OpKind::wait && started ? started.mapped() : wait;
    if (is_open_ && steps_.back().step.first.request != blocking) move_work(steps_.back().step.overlap);
    is_open_ = false;
    if (awaited.kind == OpKind::collective) begin(RecordedStep::Action::wait);
    if (awaited.kind != OpKind::receive) return;
    // The rank's own computing overlaps what the other role does meanwhile. A run of receives is one step of that role.
    const bool is_of_other_role =
        awaited.peer == any_source ? job_.roles[role_].members.size() == 1 : job_.role_of[awaited.peer] != role_;
    if (is_of_other_role && std::exchange(collecting_, latest_) != latest_) flush_work();
    move_work(early_);
    if (awaited.peer != any_source) meet(number_of(awaited), true);
  }

  /// The same on every rank that takes part.
  std::uint64_t number_of(const Operation& operation) {
    const bool receives = operation.kind == OpKind::receive;
    const std::uint64_t channel = operation.kind == OpKind::collective
                                      ? hash_of(operation.communicator)
                                      : hash_of(receives ? operation.peer : rank_, receives ? rank_ : operation.peer,
                                                operation.context_id(), operation.tag);
    return hash_of(channel, counts_[channel]++);
  }

  /// Before the call another rank moves up to the first one's step, and after it moves past that.
  void meet(std::uint64_t id, bool is_after) {
    if (is_first_) {
      if (is_after) meetings_[id] = place_ + (is_open_ || is_collective_step_ ? 0 : 1);
      is_collective_step_ = false;
    } else if (const auto found = meetings_.find(id); found != meetings_.end()) {
      const std::int64_t place = found->second;
      place_ = std::max(place_, place % 2 == 0 ? place : is_after ? place + 1 : place - 1);
      // The message to the first rank need not be its step's first.
      if (is_open_ && is_after) steps_.back().place = place_;
    }
  }

  RecordedStep& begin(RecordedStep::Action action) {
    is_open_ = false;
    peers_.clear();
    if (is_first_) place_ += 2;
    steps_.push_back({place_, {.action = action, .role = role_, .caller = latest_}});
    steps_.back().step.early = std::exchange(early_, {});
    move_work(steps_.back().step.work);
    return steps_.back().step;
  }

  void flush_work() {
    if (!pending_.empty() || !early_.empty()) begin(RecordedStep::Action::compute);
  }

  void move_work(std::map<WorkKind, double>& to) {
    for (const auto& [kind, work] : std::exchange(pending_, {})) to[kind] += work;
  }

  void add_transfer(const Operation& operation, const Transferred& moved) {
    const TrafficKind& kind = moved.kind;
    const Direction direction = kind.pattern == Pattern::grid ? true_direction(moved) : Direction{};
    const std::uint64_t peer = hash_of(operation.peer, direction[0], direction[1], direction[2], direction[3]);
    const bool repeats = peers_.contains(peer) && (operation.request == blocking || kind.pattern != Pattern::grid);
    if (!is_open_ || repeats || steps_.back().step.kind().family() != kind.family()) {
      RecordedStep& fresh = begin(RecordedStep::Action::transfer);
      fresh.first = operation;
      fresh.magnitude = static_cast<int>(std::log2(moved.bytes + 1)) / 4;
    }
    RecordedStep& step = steps_.back().step;
    move_work(step.work);
    is_collective_step_ = kind.is_collective();
    is_open_ = !is_collective_step_;
    peers_.insert(peer);
    if (kind.is_collective() && operation.request != blocking) started_[operation.request] = operation;
    const auto [from, to] = clusters_.at(kind).quantiles_of(moved.bytes);
    ++step.parts[{kind, direction, from, to}];
    if (kind.pattern != Pattern::grid) return;
    // A rank at the edge stands for one inside.
    for (const Direction& other : census_.classifier.directions_of(kind)) {
      if (!job_.roles[role_].grid.neighbour(job_.position_of[rank_], other)) ++step.parts[{kind, other, from, to}];
    }
  }

  /// Where an axis of length 2 wraps, successive messages to one peer take turns among the ways to it.
  Direction true_direction(const Transferred& moved) {
    const Grid& grid = job_.roles[role_].grid;
    Direction direction = moved.direction;
    std::uint64_t turn = counts_[hash_of(moved.kind.caller, direction[0], direction[1], direction[2], direction[3])]++;
    for (std::size_t axis = 0; axis < grid.lengths.size(); ++axis) {
      if (direction.at(axis) == 0 || grid.lengths[axis] != 2 || !grid.wraps.at(axis)) continue;
      direction.at(axis) = turn % 2 == 0 ? 1 : -1;
      turn /= 2;
    }
    return direction;
  }

  const Census& census_;
  const RecordedJob& job_;
  RankId rank_;
  std::uint32_t role_;
  const std::set<TrafficKind>& own_;
  bool keeps_work_;
  bool is_first_;
  HashMap<std::int64_t>& meetings_;
  std::vector<PlacedStep>& steps_;
  std::map<TrafficKind, SizeClusters> clusters_;
  /// Computing that is in no step yet: up to the latest receive, and since.
  std::map<WorkKind, double> early_;
  std::map<WorkKind, double> pending_;
  /// The caller of the latest receive from another role, until the rank sends.
  std::optional<CallerId> collecting_;
  std::map<RequestId, Operation> started_;
  HashMap<std::uint64_t> counts_;
  /// Of the latest step: whether further sends join it, and where its sends went.
  bool is_open_ = false;
  bool is_collective_step_ = false;
  std::set<std::uint64_t> peers_;
  CallerId latest_ = 0;
  std::int64_t place_ = is_first_ ? -1 : 0;
};

/// Of a role or of all, the rank with the most calls among the kinds that are left. For a role, one that exchanges
/// messages with the `first` rank wins, and then one with more neighbours.
RankId busiest_rank(const Census& census, const std::set<TrafficKind>& taken, std::optional<std::uint32_t> role,
                    RankId first) {
  const RecordedJob& job = *census.job;
  enum Merit : std::uint8_t { with_first, on_grid, other, with_receives };
  std::vector<std::array<std::int64_t, 4>> calls(job.ranks());
  for (const auto& [kind, totals] : census.traffic) {
    if (taken.contains(unit_of(kind))) continue;
    for (const auto& [rank, count] : totals.by_rank)
      calls[rank].at(role && kind.pattern == Pattern::grid ? on_grid : other) += count;
  }
  for (const auto& [caller, pairs] : job.messages) {
    for (const auto& [pair, count] : pairs) {
      if (role > 0U && (pair.first == first || pair.second == first))
        calls[pair.first + pair.second - first][with_first] += count.messages;
    }
  }
  for (RankId rank = 0; role && rank < job.ranks(); ++rank) {
    calls[rank][with_receives] = std::ssize(job.calls[rank]);
    // The first rank of a role often has other duties.
    if (job.position_of[rank] == 0) calls[rank][other] = 0;
    if (job.role_of[rank] != role) calls[rank][with_first] = -1;
  }
  return static_cast<RankId>(std::ranges::max_element(calls) - calls.begin());
}

}  // namespace

void RecordedStep::add(const RecordedStep& other) {
  runs += other.runs;
  for (const auto& [part, count] : other.parts) parts[part] += count;
  for (const auto& [own, amount] : other.early) early[own] += amount;
  for (const auto& [own, amount] : other.work) work[own] += amount;
  for (const auto& [own, amount] : other.overlap) overlap[own] += amount;
}

std::uint64_t RecordedStep::symbol(bool is_coarse) const {
  std::uint64_t hash = hash_of(action, role, is_coarse ? 0 : caller + 1);
  if (parts.empty()) return hash;
  const TrafficKind family = kind().family();
  hash = hash_of(hash, family.pattern, family.role, family.detail, kind().collective, first.request == blocking);
  if (is_coarse) return hash_of(hash, magnitude);
  std::set<Direction> directions;
  for (const auto& [part, count] : parts) directions.insert(part.direction);
  for (const Direction& own : directions) hash = hash_of(hash, own[0], own[1], own[2], own[3]);
  return hash_of(hash, 1e9 * parts.begin()->first.from);
}

std::vector<RecordedStep> steps_of(const Census& census) {
  std::vector<PlacedStep> placed;
  HashMap<std::int64_t> meetings;
  std::set<TrafficKind> taken;
  RankId first = 0;
  const auto is_left = [&](const auto& entry) { return !taken.contains(unit_of(entry.first)); };
  for (std::uint32_t role = 0; role < census.job->roles.size() || std::ranges::any_of(census.traffic, is_left);
       ++role) {
    const bool is_of_role = role < census.job->roles.size();
    const RankId rank = busiest_rank(census, taken, is_of_role ? std::optional(role) : std::nullopt, first);
    if (role == 0) first = rank;
    std::set<TrafficKind> own;
    for (const auto& entry : census.traffic) {
      if (is_left(entry) && entry.second.by_rank.contains(rank)) own.insert(unit_of(entry.first));
    }
    Track(census, rank, own, is_of_role, meetings, placed).read();
    taken.merge(own);
  }
  std::ranges::stable_sort(placed, {}, &PlacedStep::place);
  std::vector<RecordedStep> steps;
  steps.reserve(placed.size());
  for (PlacedStep& own : placed) steps.push_back(std::move(own.step));
  return steps;
}

}  // namespace fabrisim::scaling
