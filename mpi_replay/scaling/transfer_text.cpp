#include "mpi_replay/scaling/transfer_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/text.hpp"

namespace fabrisim::scaling {
namespace {

using enum TrafficKind::Pattern;

class TransferWriter {
 public:
  TransferWriter(ModelText& model, const RecordedStep& step, const std::map<TrafficKind, double>& in_steps)
      : model_(model), step_(step), kind_(step.kind()), ranks_(model.ranks_of(kind_.role)) {
    for (const auto& [part, count] : step.parts) {
      const double ways =
          kind_.pattern == grid ? static_cast<double>(model.largest().classifier.directions_of(part.kind).size()) : 1;
      const double share = count / in_steps.at(part.kind);
      counts_[part] = share * ways * model.largest().calls_of(part.kind).value_or(0);
      count_ += counts_[part];
      const Sizes& sizes = model.largest().traffic.at(part.kind).sizes;
      bytes_ += share * sizes.count() * sizes.mean(part.from, part.to);
    }
  }

  StepText write(const std::function<double(const Census&)>& growth_in) {
    text_.runs = static_cast<double>(step_.runs);
    switch (kind_.pattern) {
      case grid: write_grid(); break;
      case to_all:
      case scattered: write_scattered(growth_in); break;
      case to_first:
      case from_first:
      case between_roles: write_send(); break;
      default: write_collective(); return text_;
    }
    if (step_.first.request == blocking && !is_pipeline()) text_.add("blocking", "true");
    return text_;
  }

 private:
  void unexplained(const std::string& why, double share = 1) {
    ModelText::Unexplained& entry = model_.unexplained[why];
    entry.bytes += is_unexplained_ ? 0 : share * bytes_;
    entry.callers.insert(model_.largest().job->callers->label(step_.caller));
    is_unexplained_ = is_unexplained_ || share == 1;
  }

  /// The mean size in a recording. A recording other than the largest may have other proportions of sizes, so for the
  /// law's shape only the middle of each part's quantiles counts.
  [[nodiscard]] std::optional<double> size_in(const Census& census, const std::set<Direction>& directions,
                                              bool of_middle) const {
    double sum = 0;
    double count = 0;
    for (const auto& [part, own] : counts_) {
      const auto found = census.traffic.find(part.kind);
      if (!directions.contains(part.direction) || found == census.traffic.end()) continue;
      const double margin = of_middle && part.to - part.from < 1 ? (part.to - part.from) / 5 : 0;
      sum += own * found->second.sizes.mean(part.from + margin, part.to - margin);
      count += own;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
  }

  /// `factor` makes up for a rounded number of messages.
  Law size_of(const std::set<Direction>& directions = {{}}, double factor = 1, double usual_power = 0) {
    const double whole = size_in(model_.largest(), directions, false).value_or(0) * factor;
    const double middle = size_in(model_.largest(), directions, true).value_or(0);
    Series series = model_.series(kind_.role, [&](const Census& census) -> std::optional<double> {
      const std::optional<double> size = size_in(census, directions, true);
      return size ? std::optional(middle > 0 ? *size * whole / middle : whole) : std::nullopt;
    });
    series.usual_power = model_.is_strong ? usual_power : 0;
    const std::string axes = kind_.pattern == grid ? model_.axes_of(kind_.role) : "";
    for (std::size_t number = 0; const Census& census : model_.recordings) {
      if (!size_in(census, directions, true)) continue;
      const Role& members = census.job->roles[kind_.role];
      Sample& sample = series.samples[number++];
      series.lengths.clear();
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (directions.begin()->at(axis) != 0) continue;
        sample.lengths.push_back(members.grid.lengths[axis]);
        series.lengths.push_back({'n', axes[axis]});
      }
    }
    // A few bytes are a count or a flag, and the end of a row has no face to shrink.
    if (whole <= 64 || (kind_.pattern == grid && series.lengths.empty())) series.usual_power = 0;
    Law law = size_law(series);
    if (law.basis == Law::Basis::none)
      unexplained("have sizes that follow no law of the ranks, and keep those of the largest recording",
                  kind_.pattern == grid ? count_in(directions) / count_ : 1);
    return law;
  }

  [[nodiscard]] double count_in(const std::set<Direction>& directions) const {
    double count = 0;
    for (const auto& [part, own] : counts_) count += directions.contains(part.direction) ? own : 0;
    return count;
  }

  /// Sets the messages that go each way in a run, and makes up for the rest with the number of runs.
  void set_messages(double ways) {
    const double each = std::max(1.0, std::round(count_ / ways / text_.runs));
    text_.runs = count_ / ways / each;
    if (each > 1) text_.add("messages", fmt::format("{}", each));
  }

  [[nodiscard]] bool is_pipeline() const {
    const KindTotals& totals = model_.largest().traffic.at(kind_);
    const Grid& own = model_.largest().job->roles[kind_.role].grid;
    for (const auto& [part, count] : counts_) {
      const Direction back = model_file::opposite(part.direction);
      // Ranks that receive first from both sides, or round a ring, would wait for ever.
      for (std::size_t axis = 0; axis < own.lengths.size(); ++axis) {
        const auto opposes = [&](const auto& other) { return other.first.direction.at(axis) == back.at(axis); };
        if (back.at(axis) != 0 && (own.wraps.at(axis) || std::ranges::any_of(counts_, opposes))) return false;
      }
    }
    return totals.forwarded > 0.75 * totals.forwardable;
  }

  void write_grid() {
    const std::string axes = model_.axes_of(kind_.role);
    std::map<std::string, std::set<Direction>> by_axes;
    std::set<Direction> all;
    for (const auto& [part, count] : counts_) {
      std::string name;
      for (std::size_t axis = 0; axis < axes.size(); ++axis)
        name += part.direction.at(axis) == 0 ? "" : axes.substr(axis, 1);
      by_axes[name].insert(part.direction);
      all.insert(part.direction);
    }
    std::vector<std::string> entries;
    const auto add = [&](const std::string& name, const std::set<Direction>& directions) {
      const Law law = size_of(
          directions,
          count_in(directions) / static_cast<double>(directions.size()) / (count_ / static_cast<double>(all.size())),
          -1);
      text_.is_assumed = text_.is_assumed || law.basis == Law::Basis::assumed;
      entries.push_back(name + ": " + quoted(law.formula));
    };
    for (const auto& [name, directions] : by_axes) {
      if (directions.size() == std::size_t{1} << name.size()) add(name, directions);
      for (const Direction& direction :
           directions.size() == std::size_t{1} << name.size() ? std::set<Direction>() : directions) {
        std::string with_signs;
        for (const char axis : name) with_signs += {direction.at(axes.find(axis)) > 0 ? '+' : '-', axis};
        add(with_signs, {direction});
      }
    }
    text_.keys.push_back(fmt::format("{}: {{{}}}", is_pipeline() ? "pipeline" : "exchange", join(entries)));
    set_messages(static_cast<double>(all.size()));
  }

  void write_scattered(const std::function<double(const Census&)>& growth_in) {
    if (kind_.pattern == scattered) unexplained("go to peers that fit no pattern, and are sent to as many random ones");
    text_.add("scattered", size_of({{}}, 1, kind_.pattern == to_all ? -2 : -2.0 / 3));
    if (kind_.pattern == to_all) {
      text_.add("peers", "all");
      if (step_.in_turn) text_.add("in_turn", "true");
      text_.runs = count_;
      return;
    }
    const double peers = count_ / text_.runs;
    const double most = model_.largest().calls_of(kind_).value_or(1);
    const auto peers_in = [&](const Census& census) -> std::optional<double> {
      const std::optional<double> calls = census.calls_of(kind_);
      return calls ? std::optional(peers * *calls / most / growth_in(census)) : std::nullopt;
    };
    text_.add("peers", count_law(model_.series(kind_.role, peers_in), fmt::format("{:.4g}", peers)));
    const Series reach = model_.series(kind_.role, [&](const Census& census) -> std::optional<double> {
      const auto found = census.traffic.find(kind_);
      if (found == census.traffic.end()) return std::nullopt;
      return std::max(1.0, 2 * found->second.distance / found->second.sizes.count() - 1);
    });
    const Law law = count_law(reach, fmt::format("{:.3g}", reach.samples.back().value));
    if (law.basis == Law::Basis::fitted) text_.add("reach", fmt::format("max(1, {})", law.formula));
  }

  void write_send() {
    text_.add("send", size_of({{}}, 1, -1));
    set_messages(1);
    if (kind_.pattern != between_roles) {
      text_.add(kind_.pattern == to_first ? "to" : "from", "0");
      return;
    }
    // Each rank of the larger role has one partner in the smaller: by blocks, or in turn.
    const RecordedJob& job = *model_.largest().job;
    const bool fans_in = job.roles[kind_.role].members.size() >= job.roles[kind_.detail].members.size();
    const auto [many, few] = fans_in ? std::pair(kind_.role, kind_.detail) : std::pair(kind_.detail, kind_.role);
    bool by_blocks = true;
    bool in_turn = true;
    for (const auto& [pair, count] : job.messages.at(kind_.caller)) {
      if (job.role_of[pair.first] != kind_.role || job.role_of[pair.second] != kind_.detail) continue;
      const std::size_t own = job.position_of[fans_in ? pair.first : pair.second];
      const std::size_t partner = job.position_of[fans_in ? pair.second : pair.first];
      by_blocks = by_blocks && partner == own * job.roles[few].members.size() / job.roles[many].members.size();
      in_turn = in_turn && partner == own % job.roles[few].members.size();
    }
    if (!by_blocks && !in_turn) unexplained("go between roles by no simple rule, and are sent by blocks");
    text_.add(fans_in ? "to" : "from",
              in_turn && !by_blocks
                  ? "position % " + model_.ranks_of(few)
                  : fmt::format("floor(position * {} / {})", model_.ranks_of(few), model_.ranks_of(many)));
    text_.add("to_role", model_.ranks_of(kind_.detail));
  }

  void write_collective() {
    const Operation& call = step_.first;
    const bool has_blocks = call.collective >= Collective::gather;
    const bool is_transpose = call.collective >= Collective::alltoall && call.collective <= Collective::alltoallw;
    const double power = is_transpose ? (kind_.pattern <= role ? -2 : -1.5) : has_blocks ? -1 : 0;
    text_.add(std::string(name_of(call.collective)), size_of({{}}, 1, power));
    if (kind_.pattern > role) text_.add("on", communicator());
    if (call.element_bytes != 8) text_.add("element", std::to_string(call.element_bytes));
    if (call.request != blocking) text_.add("blocking", "false");
    const KindTotals& totals = model_.largest().traffic.at(kind_);
    if (2 * totals.empty_blocks > totals.sizes.count())
      unexplained("are alltoalls whose blocks are mostly empty, and are sent evenly to all");
    if (totals.has_other_roots) model_.assume("Every collective with a root has its first rank as that.");
  }

  /// Declares it if need be, and returns its name.
  std::string communicator() {
    std::string name = fmt::format("{}{}{}",
                                   kind_.pattern == rows      ? "rows"
                                   : kind_.pattern == columns ? "columns"
                                                              : "groups",
                                   kind_.detail == 0 ? "" : std::to_string(kind_.detail + 1),
                                   model_.has_roles() ? "_of_" + ranks_ : "");
    bool is_exact = kind_.pattern != irregular;
    const auto formula_of = [&](std::uint32_t Progression::*field) {
      const Series series = model_.series(kind_.role, [&](const Census& census) -> std::optional<double> {
        const auto members = census.classifier.progression_of(kind_);
        return members ? std::optional<double>((*members).*field) : std::nullopt;
      });
      const std::optional<std::string> formula = ModelText::exact_formula(series);
      is_exact = is_exact && formula;
      return formula.value_or(fmt::format("{}", series.samples.back().value));
    };
    const Progression own = model_.largest().classifier.progression_of(kind_).value();
    const bool spans_all = std::size_t{own.size} * own.stride == model_.largest().job->roles[kind_.role].members.size();
    std::string colour;
    if (kind_.pattern != columns) {
      colour = fmt::format("floor(position / ({}))", formula_of(&Progression::size));
    } else {
      const std::string stride = formula_of(&Progression::stride);
      colour = fmt::format("position % ({})", stride);
      if (!spans_all)
        colour += fmt::format(" + ({0}) * floor(position / ({0}) / ({1}))", stride, formula_of(&Progression::size));
    }
    if (!is_exact)
      unexplained("are collectives on communicators that follow no rule, and run on groups of the recorded size");
    std::vector<std::string>& lines = model_.communicators[kind_.role];
    if (const std::string line = name + ": " + quoted(colour); std::ranges::count(lines, line) == 0)
      lines.push_back(line);
    return name;
  }

  ModelText& model_;
  const RecordedStep& step_;
  const TrafficKind& kind_;
  std::string ranks_;
  /// What a rank with all its neighbours sends through the largest recording, by part and in all.
  std::map<Part, double> counts_;
  double count_ = 0;
  /// Of all ranks.
  double bytes_ = 0;
  bool is_unexplained_ = false;
  StepText text_;
};

}  // namespace

StepText transfer_text(ModelText& model, const RecordedStep& step, const std::map<TrafficKind, double>& in_steps,
                       const std::function<double(const Census&)>& growth_in) {
  return TransferWriter(model, step, in_steps).write(growth_in);
}

}  // namespace fabrisim::scaling
