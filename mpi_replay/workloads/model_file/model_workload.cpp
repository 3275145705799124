#include "mpi_replay/workloads/model_file/model_workload.hpp"

#include <numeric>

#include "mpi_replay/trace/program_loops.hpp"
#include "mpi_replay/workloads/model_file/step_run.hpp"

namespace fabrisim::model_file {
namespace {

/// The steps in the order of the text, so that a rank's place is one number.
class Outline {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  struct Entry {
    const Step* step;
    std::uint32_t loop;
    /// The next step of the same loop. A loop's first step is the entry after it.
    std::uint32_t next = none;
    /// Of a loop that the hybrid model may shorten: after so many of its runs, the same steps come again. Else 0.
    std::int64_t period = 0;
  };

  explicit Outline(const Step& program) { add(program, none, true); }

  const Entry& operator[](std::uint32_t number) const { return entries_[number]; }
  [[nodiscard]] bool has_periods() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.period > 0; });
  }

 private:
  static constexpr std::int64_t no_period = 1'000'000;

  static std::int64_t period_of(const Step& loop) {
    std::int64_t period = 1;
    for (const Step& step : loop.body) {
      const std::int64_t inner = period_of(step);
      const std::int64_t own = step.repeat.per * (inner / std::gcd(inner, step.repeat.times));
      period = inner == no_period ? no_period : std::min(no_period, std::lcm(period, own));
      if (period == no_period) break;
    }
    return period;
  }

  /// Only the outermost of nested loops gets a period, and only within a few runs of those around it.
  void add(const Step& step, std::uint32_t loop, bool may_shorten) {
    const auto own = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({&step, loop});
    const std::int64_t runs = step.repeat.times / step.repeat.per;
    const std::int64_t period = may_shorten ? period_of(step) : no_period;
    if (period < no_period && runs >= (least_iterations + 1) * period) entries_[own].period = period;
    for (const Step& inner : step.body) {
      const auto first = static_cast<std::uint32_t>(entries_.size());
      add(inner, own, may_shorten && entries_[own].period == 0 && runs <= least_iterations);
      if (&inner != &step.body.back()) entries_[first].next = static_cast<std::uint32_t>(entries_.size());
    }
  }

  std::vector<Entry> entries_;
};

class ModelStream final : public OperationStream {
 public:
  ModelStream(const Model& model, const Outline& outline)
      : model_(model), outline_(outline), cursors_(model.info.ranks) {}

  bool next(RankId rank, Operation& operation) override {
    Cursor& cursor = cursors_[rank];
    while (cursor.entry != Outline::none) {
      const Step& step = *outline_[cursor.entry].step;
      if (step.kind != Step::Kind::loop && cursor.within.next(model_, step, rank, operation)) return true;
      if (step.kind != Step::Kind::loop || !enter(cursor, cursor.entry + 1, cursor.run)) end_run(cursor);
    }
    return false;
  }

  void rewind(RankId rank) override { cursors_[rank] = {}; }

  // The cursor is still in the iteration before, and moves on by whole periods.
  void skip(RankId rank, const LoopBody& body, std::int64_t iterations) override {
    if (body.is_declared) {
      cursors_[rank].run += runs_in_period(cursors_[rank].entry) * iterations;
    } else {
      OperationStream::skip(rank, body, iterations);
    }
  }

  /// Counts the runs of steps, and takes those of a loop to be spread evenly over its iterations.
  [[nodiscard]] double share_done(RankId rank, double of_last) const override {
    std::uint32_t top = cursors_[rank].entry;
    std::int64_t run = cursors_[rank].run;
    if (top == Outline::none || top == 0) return top == 0 ? 0 : 1;
    for (; outline_[top].loop != 0; top = outline_[top].loop) run = outline_[top].step->repeat.outer_of(run);
    double done = of_last;
    for (std::uint32_t own = 1; own <= top; own = outline_[own].next) {
      const Step& step = *outline_[own].step;
      done += steps_in(step) * static_cast<double>(own == top ? run : step.repeat.within(1));
    }
    return done / steps_in(model_.program);
  }

 private:
  struct Cursor {
    /// The step's runs are counted through the whole program.
    std::int64_t run = 0;
    std::uint32_t entry = 0;
    StepRun within;
  };

  /// Goes to the first step from `entry` on that runs in this run of their loop. Returns whether there is one.
  bool enter(Cursor& cursor, std::uint32_t entry, std::int64_t outer) const {
    for (; entry != Outline::none; entry = outline_[entry].next) {
      const Repeat repeat = outline_[entry].step->repeat;
      if (repeat.within(outer) == repeat.within(outer + 1)) continue;
      std::tie(cursor.entry, cursor.run) = std::pair(entry, repeat.within(outer));
      return true;
    }
    return false;
  }

  void end_run(Cursor& cursor) const {
    while (cursor.entry != Outline::none) {
      const Outline::Entry& entry = outline_[cursor.entry];
      const std::int64_t outer = entry.step->repeat.outer_of(cursor.run);
      if (++cursor.run < entry.step->repeat.within(outer + 1) || enter(cursor, entry.next, outer)) return;
      std::tie(cursor.entry, cursor.run) = std::pair(entry.loop, outer);
    }
  }

  [[nodiscard]] std::int64_t runs_in_period(std::uint32_t number) const {
    const Outline::Entry& entry = outline_[number];
    return entry.period > 0 ? entry.period
                            : runs_in_period(entry.loop) * entry.step->repeat.times / entry.step->repeat.per;
  }

  static double steps_in(const Step& step) {
    double count = step.body.empty() ? 1 : 0;
    for (const Step& inner : step.body)
      count += steps_in(inner) * static_cast<double>(inner.repeat.times) / static_cast<double>(inner.repeat.per);
    return count;
  }

  const Model& model_;
  const Outline& outline_;
  std::vector<Cursor> cursors_;
};

/// Counts one rank's operations to find where its loops with periods lie. It goes through one period of each.
class LoopPlacer {
 public:
  LoopPlacer(const Model& model, const Outline& outline, RankId rank) : model_(model), outline_(outline), rank_(rank) {}

  /// Nothing if a collective is under way from one period to the next.
  std::optional<std::vector<RankLoop>> place() {
    pass(0, 0, 1);
    return is_sound_ ? std::optional(loops_) : std::nullopt;
  }

 private:
  void pass(std::uint32_t number, std::int64_t first, std::int64_t end) {
    const std::int64_t period = outline_[number].period;
    if (period > 0 && first < end) {
      const std::int64_t start = position_;
      first_joins_.reset();
      is_sound_ = is_sound_ && !within_.has_requests();
      for (std::int64_t run = first; run < first + period; ++run) pass_run(number, run);
      is_sound_ = is_sound_ && !within_.has_requests() && position_ - start < (1 << 30);
      const std::int64_t length = position_ - start;
      const std::int64_t iterations = (end - first) / period;
      if (length > 0)
        loops_.push_back({{.start = start, .length = static_cast<std::uint32_t>(length), .is_declared = true},
                          iterations,
                          0,
                          last_joins_ || first_joins_.value_or(false)});
      position_ = start + length * iterations;
      first += period * iterations;
    }
    for (std::int64_t run = first; run < end; ++run) pass_run(number, run);
  }

  void pass_run(std::uint32_t number, std::int64_t run) {
    const Step& step = *outline_[number].step;
    if (step.kind != Step::Kind::loop) {
      for (Operation operation; within_.next(model_, step, rank_, operation); ++position_) {
        last_joins_ = joins_all(operation, model_.info);
        if (!first_joins_) first_joins_ = last_joins_;
      }
      return;
    }
    for (std::uint32_t inner = number + 1; inner != Outline::none; inner = outline_[inner].next) {
      const Repeat repeat = outline_[inner].step->repeat;
      pass(inner, repeat.within(run), repeat.within(run + 1));
    }
  }

  const Model& model_;
  const Outline& outline_;
  RankId rank_;
  StepRun within_;
  std::int64_t position_ = 0;
  std::vector<RankLoop> loops_;
  /// Whether the first operation of the latest period, and the latest of all, `joins_all`.
  std::optional<bool> first_joins_;
  bool last_joins_ = false;
  bool is_sound_ = true;
};

class ModelWorkload final : public Workload {
 public:
  explicit ModelWorkload(std::unique_ptr<Model> model)
      : Workload(model->info), model_(std::move(model)), outline_(model_->program) {}

  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<ModelStream>(*model_, outline_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override { return model_->fingerprint; }

 protected:
  [[nodiscard]] std::vector<RankLoop> loops_of(RankId rank, OperationStream& stream) const override {
    const auto declared = outline_.has_periods() ? LoopPlacer(*model_, outline_, rank).place() : std::nullopt;
    return declared ? *declared : Workload::loops_of(rank, stream);
  }

 private:
  std::unique_ptr<const Model> model_;
  Outline outline_;
};

}  // namespace

std::unique_ptr<Workload> make_workload(std::unique_ptr<Model> model) {
  return std::make_unique<ModelWorkload>(std::move(model));
}

}  // namespace fabrisim::model_file
