#include "mpi_replay/scaling/steps_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "mpi_replay/scaling/transfer_text.hpp"
#include "sim/text.hpp"

namespace fabrisim::scaling {
namespace {

constexpr const char* lawless_counts =
    "Some counts follow no law of the ranks, and are those of the largest recording.";

/// The simplest fraction that gives about so many runs in `outer` runs of the loop. Short periods let the hybrid model
/// skip iterations.
std::string as_repeat(double runs, double outer) {
  for (int per = 1; per <= 10'000; ++per) {
    const double times = std::round(runs / outer * per);
    if (times > 0 && std::abs(times / per * outer - runs) <= (runs < outer / 2 ? 0.01 : 0.003) * runs)
      return per == 1 ? fmt::format("{:.0f}", times) : fmt::format("{:.0f}/{}", times, per);
  }
  return "1/10000";
}

class StepsWriter {
 public:
  StepsWriter(ModelText& model, const std::vector<Nested>& program, const WorkShares& work)
      : model_(model), work_(work) {
    count(program);
    for (const Nested& item : program) {
      if (!item.body.empty() && (main_loop_ == nullptr || steps_in(item) > steps_in(*main_loop_))) main_loop_ = &item;
    }
    write(program, 1, {}, "  ");
  }

 private:
  /// By recording, how many times as often something runs there as in the largest. Those that do not tell are missing.
  using Growth = std::map<const Census*, double>;

  void count(const std::vector<Nested>& steps) {
    for (const Nested& item : steps) {
      count(item.body);
      for (const auto& [part, own] : item.step.parts) in_steps_[part.kind] += own;
    }
  }

  static std::int64_t steps_in(const Nested& item) {
    std::int64_t steps = item.body.empty() ? item.runs : 0;
    for (const Nested& inner : item.body) steps += steps_in(inner);
    return steps;
  }

  /// Codes treat an axis specially on which both neighbours are one rank.
  [[nodiscard]] bool is_comparable(const Census& census, const TrafficKind& kind) const {
    const Grid& own = census.job->roles[kind.role].grid;
    for (std::size_t axis = 0; kind.pattern == TrafficKind::Pattern::grid && axis < own.lengths.size(); ++axis) {
      const bool is_short =
          (own.lengths[axis] == 2) != (model_.largest().job->roles[kind.role].grid.lengths[axis] == 2);
      if ((kind.detail >> axis & 1U) != 0 && own.wraps.at(axis) && is_short) return false;
    }
    return kind.pattern != TrafficKind::Pattern::scattered;
  }

  /// A step tells only if it has most of its kind's calls. A loop takes the median of its steps.
  [[nodiscard]] std::optional<double> growth_of(const Nested& item, const Census& census) const {
    std::multimap<double, std::int64_t> votes;
    std::int64_t weight = 0;
    for (const Nested& inner : item.body) {
      const std::optional<double> own = inner.body.empty() ? growth_of(inner, census) : std::nullopt;
      // A step that repeats is a loop of its own.
      if (own) weight += votes.emplace(*own, 2 * inner.runs < 3 * item.runs ? inner.runs : 1)->second;
    }
    std::int64_t below = 0;
    for (const auto& [growth, own] : votes) {
      below += own;
      if (2 * below >= weight) return growth;
    }
    if (item.step.parts.empty()) return std::nullopt;
    const TrafficKind& kind = item.step.kind();
    double own = 0;
    for (const auto& [part, calls] : item.step.parts) own += part.kind == kind ? calls : 0;
    const std::optional<double> calls = census.calls_of(kind);
    if (!calls || 2 * own <= in_steps_.at(kind) || !is_comparable(census, kind)) return std::nullopt;
    return *calls / model_.largest().calls_of(kind).value_or(1);
  }

  static double in(const Growth& growth, const Census& census) {
    return growth.contains(&census) ? growth.at(&census) : 1;
  }

  /// Returns the law of an item's `repeat`, and makes `growth`, which is its loop's, its own.
  Law repeat_of(const Nested& item, double runs, double outer, Growth& growth) const {
    const Growth of_loop = growth;
    const Series series = model_.series(item.step.role, [&](const Census& census) -> std::optional<double> {
      const std::optional<double> own = &census == &model_.largest() ? 1 : growth_of(item, census);
      if (own) growth[&census] = *own;
      return own ? std::optional(runs / outer * *own / in(of_loop, census)) : std::nullopt;
    });
    const std::string exact = outer == 1 && !item.body.empty() ? fmt::format("{}", runs) : as_repeat(runs, outer);
    // A few calls more or less in a rare step are no law.
    const auto differs = [&](const Sample& sample) {
      return std::abs(sample.value * outer - runs) > 3 + (item.body.empty() ? 0.1 * runs : 0);
    };
    return std::ranges::any_of(series.samples, differs) ? count_law(series, exact) : Law{exact};
  }

  void write(const std::vector<Nested>& steps, double outer, const Growth& of_loop, const std::string& indent) {
    for (const Nested& item : steps) {
      if (item.body.empty()) {
        write_step(item, outer, of_loop, indent);
        continue;
      }
      Growth growth = of_loop;
      const auto runs = static_cast<double>(item.runs);
      const Law law = repeat_of(item, runs, outer, growth);
      if (law.basis == Law::Basis::none) model_.assume(lawless_counts);
      // Parameters come before the roles, and cannot use their counts.
      const bool is_named = &item == main_loop_ && law.formula.find("role") == std::string::npos;
      if (is_named) model_.parameters.push_back("iterations: " + quoted(law.formula));
      model_.steps.push_back(indent + "- repeat: " + (is_named ? "iterations" : quoted(law.formula)));
      model_.steps.push_back(indent + "  steps:");
      write(item.body, runs, growth, indent + "    ");
    }
  }

  void write_step(const Nested& item, double outer, const Growth& of_loop, const std::string& indent) {
    const RecordedStep& step = item.step;
    StepText calls{{}, static_cast<double>(item.runs)};
    if (step.action == RecordedStep::Action::wait) calls.add("wait", "all");
    if (step.action == RecordedStep::Action::transfer)
      calls = transfer_text(model_, step, in_steps_, [&](const Census& census) { return in(of_loop, census); });
    Growth growth = of_loop;
    const Law repeat = repeat_of(item, calls.runs, outer, growth);
    const auto runs_in = [&](const Census& census) { return calls.runs * in(growth, census); };
    if (repeat.basis == Law::Basis::none) model_.assume(lawless_counts);

    StepText head;
    if (repeat.formula != "1") head.add("repeat", repeat.formula);
    const bool is_of_all = !step.parts.empty() && step.kind().pattern == TrafficKind::Pattern::world;
    if (model_.has_roles() && !is_of_all)
      head.add("role", model_.ranks_of(step.parts.empty() ? step.role : step.kind().role));
    const auto add_line = [&](const std::map<WorkKind, double>& work, const StepText& own) {
      StepText text = head;
      add_work(text, "compute", work, WorkKind::seconds, runs_in);
      add_work(text, "flops", work, WorkKind::flops, runs_in);
      text.keys.insert(text.keys.end(), own.keys.begin(), own.keys.end());
      if (text.keys.size() == head.keys.size()) return;
      model_.steps.push_back(
          fmt::format("{}- {{{}}}{}", indent, join(text.keys), text.is_assumed || own.is_assumed ? "  # assumed" : ""));
    };
    // A pipeline's ranks do its computing one after another, so it gets only what lies between receive and send.
    const bool is_pipeline = !calls.keys.empty() && calls.keys[0].starts_with("pipeline");
    std::map<WorkKind, double> work = step.work;
    std::map<WorkKind, double> apart;
    std::map<WorkKind, double>& rest = is_pipeline ? apart : work;
    for (const auto& [kind, amount] : step.early) rest[kind] += amount;
    // Only an exchange can compute while it waits, and only for a time.
    const bool overlaps = !calls.keys.empty() && !is_pipeline;
    for (const auto& [kind, amount] : step.overlap)
      rest[kind] += overlaps && kind.unit == WorkKind::seconds ? 0 : amount;
    if (overlaps) add_work(calls, "overlap", step.overlap, WorkKind::seconds, runs_in);
    const std::string& site = model_.largest().job->callers->site(step.caller);
    if (!site.empty() && !calls.keys.empty()) calls.add("site", site);
    add_line(apart, {});
    add_line(work, calls);
  }

  void add_work(StepText& text, const std::string& key, const std::map<WorkKind, double>& work, WorkKind::Unit unit,
                const std::function<double(const Census&)>& runs_in) const {
    std::optional<Law> law = work_.law_of(work, unit, false, runs_in);
    if (const std::optional<Law> extra = work_.law_of(work, unit, true, runs_in)) {
      const std::string own =
          fmt::format("(position == {}) * {}", work_.busy_rank(work.begin()->first.role).value(), extra->formula);
      law = Law{law ? law->formula + " + " + own : own, extra->basis};
    }
    if (law) text.add(key, *law);
  }

  ModelText& model_;
  const WorkShares& work_;
  std::map<TrafficKind, double> in_steps_;
  const Nested* main_loop_ = nullptr;
};

}  // namespace

void write_steps(ModelText& model, const std::vector<Nested>& program, const WorkShares& work) {
  const StepsWriter writer(model, program, work);
}

}  // namespace fabrisim::scaling
