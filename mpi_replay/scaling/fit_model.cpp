#include "mpi_replay/scaling/fit_model.hpp"

#include <fmt/format.h>

#include <cmath>

#include "mpi_replay/scaling/grids.hpp"
#include "mpi_replay/scaling/roles.hpp"
#include "mpi_replay/scaling/steps_text.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "sim/text.hpp"

namespace fabrisim::scaling {
namespace {

/// Formulas for the lengths of a role's grid: those that stay as recorded, and a grid as near a cube as can be for the
/// rest. Nothing if the recordings are not like that.
std::optional<std::vector<std::string>> lengths_of(std::span<const RecordedJob> jobs, std::uint32_t role,
                                                   const std::string& ranks, bool keeps_fixed) {
  const auto lengths_in = [&](const RecordedJob& job) -> const auto& { return job.roles[role].grid.lengths; };
  const std::vector<std::uint32_t>& largest = lengths_in(jobs.back());
  std::vector<std::string> formulas(largest.size());
  std::vector<std::size_t> free;
  std::uint32_t fixed = 1;
  for (std::size_t axis = 0; axis < largest.size(); ++axis) {
    const bool stays = keeps_fixed && std::ranges::all_of(jobs, [&](const RecordedJob& job) {
                         return lengths_in(job)[axis] == largest[axis];
                       });
    if (stays) formulas[axis] = std::to_string(largest[axis]);
    if (stays)
      fixed *= largest[axis];
    else
      free.push_back(axis);
  }
  if (free.empty()) return std::nullopt;
  // MPI_Dims_create puts the longest axis first, and other codes last.
  for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(free)) {
    const auto fits = [&](const RecordedJob& job) {
      const auto cube = near_cube(static_cast<std::uint32_t>(job.roles[role].members.size()) / fixed, free.size());
      return std::ranges::equal(free, cube, {}, [&](std::size_t axis) { return lengths_in(job)[axis]; });
    };
    if (!std::ranges::all_of(jobs, fits)) continue;
    const std::string rest = fixed == 1 ? ranks : fmt::format("{} / {}", ranks, fixed);
    for (std::size_t which = 0; which < free.size(); ++which)
      formulas[free[which]] =
          quoted(free.size() == 1 ? rest : fmt::format("side({}, {}, {})", rest, free.size(), which + 1));
    return formulas;
  }
  return std::nullopt;
}

class ModelFitter {
 public:
  ModelFitter(std::span<const Workload* const> traces, std::optional<bool> is_strong) {
    RecordedJob largest(*traces.back(), callers_);
    assign_roles(largest);
    for (const Workload* const trace : traces.first(traces.size() - 1)) {
      if (assign_roles(jobs_.emplace_back(*trace, callers_), &largest)) continue;
      jobs_.pop_back();
      model_.assume(fmt::format("{} is not used, since its ranks have other roles than those of the largest recording.",
                                trace->info().name));
    }
    jobs_.push_back(std::move(largest));
    for (std::uint32_t role = 0; role < jobs_.back().roles.size(); ++role) find_grids(jobs_, role);
    Census reference(jobs_.back(), nullptr);
    for (const RecordedJob& job : std::span(jobs_).first(jobs_.size() - 1))
      censuses_.emplace_back(job, &reference.classifier);
    censuses_.push_back(std::move(reference));
    model_.recordings = censuses_;
    model_.is_strong = is_strong ? *is_strong : guess_if_strong();
  }

  FittedModel fit() {
    note_limits();
    const std::vector<Nested> program = nest_loops(steps_of(model_.largest()), censuses_);
    const WorkShares work(model_, program);
    write_steps(model_, program, work);
    if (model_.steps.empty()) model_.steps.emplace_back("  - compute: 0 s");
    const std::vector<std::string> layout = model_.has_roles() ? roles() : grid_and_communicators(0, "");
    name_unexplained();

    std::vector<std::string> sizes;
    sizes.reserve(jobs_.size());
    for (const RecordedJob& job : jobs_) sizes.push_back(std::to_string(job.ranks()));
    std::vector<std::string> lines{
        fmt::format("{} from {} ranks. docs/model-files.md has the format.", model_signature, join(sizes))};
    fitted_.assumptions = model_.assumptions;
    for (const auto* const sentences : {&fitted_.assumptions, &fitted_.unexplained}) {
      for (std::string sentence : *sentences) {
        std::ranges::replace(sentence, '\n', ' ');
        lines.push_back((sentences == &fitted_.assumptions ? "# Assumed: " : "# Unexplained: ") + printable(sentence));
      }
    }
    lines.push_back("ranks: " + sizes.back());
    lines.push_back(fmt::format("scaling: {}", model_.is_strong ? "strong" : "weak"));
    if (!model_.parameters.empty()) lines.emplace_back("parameters:");
    for (const std::string& parameter : model_.parameters) lines.push_back("  " + parameter);
    if (work.imbalance() >= 0.02) lines.push_back(fmt::format("imbalance: {:.2g}", work.imbalance()));
    lines.insert(lines.end(), layout.begin(), layout.end());
    fitted_.file = join(lines, "\n") + "\nsteps:\n" + join(model_.steps, "\n") + "\n";
    return fitted_;
  }

 private:
  /// Under weak scaling, neither a rank's computing nor what it exchanges falls with more ranks.
  bool guess_if_strong() {
    const auto load_of = [](const Census& census) {
      double seconds = 0;
      for (const auto& [kind, by_position] : census.work) {
        for (const double amount : by_position) seconds += kind.in_seconds(amount) / census.job->ranks();
      }
      double bytes = 0;
      for (const auto& [kind, totals] : census.traffic) {
        using enum TrafficKind::Pattern;
        // A grid counts by direction, since in a small one most ranks lack some neighbours.
        if (kind.pattern == grid) bytes += totals.sizes.mean() * census.calls_of(kind).value_or(0);
        if (kind.pattern == to_all || kind.pattern == scattered)
          bytes += totals.sizes.mean() * totals.sizes.count() / census.job->ranks();
      }
      return std::pair(seconds, bytes);
    };
    const auto [small, large] = std::pair(load_of(censuses_.front()), load_of(censuses_.back()));
    const double growth = static_cast<double>(jobs_.back().ranks()) / jobs_.front().ranks();
    // Computing that is shorter than a copy of the messages is only noise.
    const bool computes_less = small.first > small.second / 1e10 && large.first < std::pow(growth, -0.1) * small.first;
    const bool is_strong = jobs_.size() == 1 || computes_less || large.second < std::pow(growth, -0.25) * small.second;
    const std::string reason =
        fmt::format(", since a rank {} with more ranks", computes_less ? "computes less"
                                                         : is_strong   ? "exchanges less"
                                                                       : "has about as much to do");
    model_.assume(fmt::format(
        "Scaling is taken to be {}{}. A sweep's efficiency rests on that; if it is wrong, pass --scaling {}.",
        is_strong ? "strong" : "weak", jobs_.size() == 1 ? "" : reason, is_strong ? "weak" : "strong"));
    return is_strong;
  }

  void note_limits() {
    const Census& largest = model_.largest();
    if (censuses_.size() == 1) {
      model_.assume(model_.is_strong
                        ? "One recording shows no law, so computing in loops is divided among the ranks, messages "
                          "shrink with their faces, and counts stay. Record at two more sizes."
                        : "One recording shows no law, so every size, count and compute time stays as recorded.");
    }
    if (largest.has_one_sided_calls)
      model_.assume(
          "One-sided transfers are sent as messages to their targets, and their locks and flushes are left out.");
    if (largest.has_messages_to_self) model_.assume("Messages from a rank to itself are left out.");
    const WorkloadInfo& info = largest.job->trace->info();
    if (info.calls.contains("MPI_Comm_split_type"))
      model_.assume(
          "The program makes communicators by node. One that held all ranks of the recording stays one of all ranks.");
    for (const auto& [name, lost] : info.incomplete)
      model_.assume(fmt::format("{} counts as computing, since {}.", name, lost.reason));
  }

  std::vector<std::string> grid_and_communicators(std::uint32_t role, const std::string& indent) {
    std::vector<std::string> lines;
    if (!model_.axes_of(role).empty()) lines.push_back(indent + grid_line(role));
    if (model_.communicators.contains(role)) lines.push_back(indent + "communicators:");
    for (const std::string& line : model_.communicators[role]) lines.push_back(fmt::format("{}  {}", indent, line));
    return lines;
  }

  std::string grid_line(std::uint32_t role) {
    const Grid& grid = jobs_.back().roles[role].grid;
    std::vector<std::string> axes;
    std::vector<std::string> wrapped;
    std::vector<std::string> recorded;
    for (const char axis : model_.axes_of(role)) {
      recorded.push_back(std::to_string(grid.lengths[axes.size()]));
      if (grid.wraps.at(axes.size())) wrapped.emplace_back(1, axis);
      axes.emplace_back(1, axis);
    }
    const std::string subject = model_.has_roles() ? "The ranks of " + model_.ranks_of(role) : "The ranks";
    fitted_.findings.push_back(fmt::format("{} exchange on a grid, of {} in the largest recording, that {}.", subject,
                                           join(recorded, " x "),
                                           wrapped.empty() ? "does not wrap" : "wraps along " + join(wrapped)));
    if (std::ranges::min(grid.lengths) < 3) {
      model_.assume(
          fmt::format("The recordings are too small: a grid of {} has no interior rank yet, so its axes, its wrap and "
                      "what such a rank sends are partly "
                      "guessed. Record on at least {} ranks.",
                      join(recorded, " x "), std::pow(3, axes.size())));
    }
    auto lengths = lengths_of(jobs_, role, model_.ranks_of(role), false);
    // The formulas differ only in their last number.
    const bool is_usual = lengths && std::ranges::is_sorted(*lengths);
    if (!lengths && jobs_.size() > 1) lengths = lengths_of(jobs_, role, model_.ranks_of(role), true);
    if (!lengths) model_.assume("The recorded grids follow no rule, so the model's is as near a cube as can be.");
    return fmt::format("grid: {{axes: [{}]{}{}}}", join(axes), wrapped.empty() ? "" : ", wrap: [" + join(wrapped) + "]",
                       is_usual || !lengths ? "" : ", lengths: [" + join(*lengths) + "]");
  }

  std::vector<std::string> roles() {
    std::vector<std::string> lines{"roles:"};
    std::vector<std::string> others;
    std::vector<std::string> counts;
    const std::vector<Role>& all = jobs_.back().roles;
    for (std::uint32_t turn = 1; turn <= all.size(); ++turn) {
      const auto role = static_cast<std::uint32_t>(turn % all.size());
      const std::string name = model_.ranks_of(role);
      std::string where = fmt::format("({}) == 0", join(others, " || "));
      if (role != 0) {
        const RoleRule rule = rule_for_role(jobs_, role, name);
        if (!rule.is_exact)
          model_.assume(fmt::format("The ranks of {} follow no rule, and are spread evenly among the others.", name));
        model_.parameters.push_back(rule.parameter + ": " + quoted(rule.value));
        where = others.empty() ? rule.formula : fmt::format("{} && {}", rule.formula, where);
        others.push_back(rule.formula);
      }
      counts.push_back(fmt::format("{} in {}", all[role].members.size(), name));
      lines.insert(lines.end(), {"  " + name + ":", "    where: " + quoted(where)});
      for (const std::string& line : grid_and_communicators(role, "    ")) lines.push_back(line);
    }
    fitted_.findings.push_back(fmt::format("Its ranks have roles: in the largest recording, {}.", join(counts)));
    return lines;
  }

  void name_unexplained() {
    double all = 0;
    for (const auto& [kind, totals] : model_.largest().traffic) all += totals.sizes.mean() * totals.sizes.count();
    for (const auto& [why, entry] : model_.unexplained) {
      const double share = all > 0 ? entry.bytes / all : 0;
      std::vector<std::string> callers(entry.callers.begin(), entry.callers.end());
      const std::string more = callers.size() > 3 ? fmt::format(" and {} more", callers.size() - 3) : "";
      callers.resize(std::min<std::size_t>(callers.size(), 3));
      fitted_.unexplained.push_back(
          fmt::format("{:.{}f}% of the bytes {} ({}{}).", 100 * share, share < 0.1 ? 2 : 0, why, join(callers), more));
      fitted_.unexplained_share = std::min(1.0, fitted_.unexplained_share + share);
    }
  }

  Callers callers_;
  std::vector<RecordedJob> jobs_;
  std::vector<Census> censuses_;
  ModelText model_;
  FittedModel fitted_;
};

}  // namespace

FittedModel fit_model(std::span<const Workload* const> traces, std::optional<bool> is_strong) {
  return ModelFitter(traces, is_strong).fit();
}

}  // namespace fabrisim::scaling
