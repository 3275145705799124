#pragma once

#include <map>

#include "models/node/cores.hpp"
#include "protocols/repeats/loops.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// When the ranks had done so many iterations of a loop.
struct Milestone {
  std::int64_t iteration = 0;
  std::uint32_t ranks = 0;
  WideSum total_ps = 0;
  Time first = time_limit;
  /// The critical path of the last of them, or of the lowest of several.
  RankId last_rank = 0;
  Path last;
  /// At a power of two: the least and the most time that a rank took for the second half of those iterations.
  Time quickest_half = time_limit;
  Time slowest_half{};

  void add(RankId rank, const Path& path);
  void merge(const Milestone& other);
  [[nodiscard]] Milestone later_by(const Path& gap) const;
  [[nodiscard]] Time mean() const { return Time(static_cast<std::int64_t>(total_ps / ranks)); }
  void fields(auto& pass) { pass(iteration, ranks, total_ps, first, last_rank, last, quickest_half, slowest_half); }
};

/// How far the ranks have come in one run of a JobLoop, in one partition or merged over all.
struct LoopProgress {
  std::uint64_t id = 0;
  std::int64_t iterations = 0;
  /// The calls or steps of one iteration, over the ranks that have entered.
  std::int64_t items = 0;
  /// The last iteration that any rank has begun.
  std::int64_t furthest = 0;
  /// By its first member.
  Time entered;
  std::uint32_t ranks_gone = 0;
  /// As in JobLoop.
  bool varies_peers = false;
  bool is_joined = false;
  /// Each of the first iterations has one, and then they thin out.
  std::vector<Milestone> milestones;
  /// Of the ranks that wait at a jump.
  Milestone held;

  void merge(const LoopProgress& other);
  void fields(auto& pass) {
    pass(id, iterations, items, furthest, entered, ranks_gone, varies_peers, is_joined, milestones, held);
  }
};

/// Before the iteration `at`, the ranks leave out so many.
struct Jump {
  std::int64_t at = 0;
  std::int64_t iterations = 0;
  /// From then until the next jump, they take only a `run` of iterations out of each `stride`.
  std::int64_t stride = 1;
  std::int64_t run = 1;
};

/// The ranks' side of the `hybrid` model's skipping of loops. Ranks report here as they go round, and run untouched
/// until the run's driver has seen them settle to one pace and plans a jump. Each then waits at the start of that
/// iteration. Once the machine has drained, all go on from their own times, later by what they left out.
class Repeats : public Pinned {
  struct LoopState;

 public:
  /// A rank's place among the loops of its program, or of one collective call.
  class Cursor {
   public:
    Cursor() = default;
    /// `id` is the same on all ranks, and differs from that of any other program or call.
    Cursor(std::span<const JobLoop> loops, std::uint32_t member, std::uint64_t id)
        : loops_(loops), id_(id), boundary_(loops.front().by_rank[member].start), member_(member) {}

   private:
    friend class Repeats;
    std::span<const JobLoop> loops_;
    LoopState* state_ = nullptr;
    std::uint64_t id_ = 0;
    /// The number of the next item, and of the first of the next iteration.
    std::int64_t position_ = 0;
    std::int64_t boundary_ = -1;
    std::int64_t iteration_ = 0;
    /// When it had done the latest power of two of iterations.
    Time doubled_at_;
    std::uint32_t member_ = 0;
    std::uint8_t jumps_ = 0;
  };

  /// What a rank does before its next item.
  struct Passage {
    /// It waits for its `resume`, and then asks again.
    bool is_held = false;
    /// It leaves out so many iterations of this body, and then asks again.
    std::int64_t skipped = 0;
    LoopBody body{};
    /// The first of those.
    std::int64_t iteration = 0;
  };

  Repeats(Context& context, Cores& cores);

  /// Call it from a task of the rank's core, before each item.
  Passage pass(Cursor& cursor, RankId rank, Callback resume) {
    if (cursor.position_ == cursor.boundary_) return begin_iteration(cursor, rank, resume);
    ++cursor.position_;
    return {};
  }

  // For the driver, which tells every partition the same.

  /// From when it is worth a look at the loops, for which a checkpoint has been asked.
  [[nodiscard]] Time next_look() const { return next_look_; }
  void note_look() { next_look_ = time_limit; }
  /// In the order of their ids.
  [[nodiscard]] std::vector<LoopProgress> progress() const;
  /// Ends the sampling of a loop. Without jumps, all of it is simulated. A later call may change those not yet taken.
  void plan(std::uint64_t id, std::vector<Jump> jumps);
  /// Lets the ranks take the next jump, which lasts as long as this path.
  void release(std::uint64_t id, const Path& gap);
  /// Once all ranks have left it.
  void forget(std::uint64_t id) { loops_.erase(id); }

 private:
  struct LoopState {
    LoopProgress progress;
    bool is_sampled = true;
    std::vector<Jump> jumps;
    std::size_t released = 0;
  };
  struct Held {
    RankId rank;
    Callback resume;
    Path path;
  };

  Passage begin_iteration(Cursor& cursor, RankId rank, Callback resume);
  void note_milestone(LoopState& state, Cursor& cursor, RankId rank);
  void on_release(const Event& event);

  Context& context_;
  Cores& cores_;
  EventKind release_;
  std::map<std::uint64_t, LoopState> loops_;
  Pool<Held> held_;
  Time next_look_ = time_limit;
};

}  // namespace fabrisim
