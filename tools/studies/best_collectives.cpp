#include "tools/studies/best_collectives.hpp"

#include <fmt/format.h>

#include <bit>

#include "sim/files.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> candidates_at(const CollectivePoint& point, const CollectivePlan& plan,
                                       const Machine& machine) {
  const std::uint32_t ppn = plan.choice.job.ranks_per_node;
  const std::uint32_t ranks = point.nodes * ppn;
  const bool has_levels = point.nodes > 1 && ppn > 1;
  std::vector<std::string> names;
  if (plan.format == nullptr) {
    for (const NamedAlgorithm& algorithm : algorithms_for(point.kind)) {
      const bool needs_levels = algorithm.needs == Needs::levels || algorithm.needs == Needs::levels_in_blocks;
      if (algorithm.needs == Needs::shared_nodes && ppn == 1) continue;
      if ((!needs_levels || has_levels) && (algorithm.needs != Needs::switches || (machine.offload && point.nodes > 1)))
        names.emplace_back(algorithm.name);
    }
    return names;
  }
  for (const auto& [kind, ours, theirs, needs] : plan.format->algorithms) {
    const bool is_barred = (needs == Precondition::element_for_each_rank && point.bytes < Bytes(8) * ranks) ||
                           (needs == Precondition::power_of_two && !std::has_single_bit(ranks)) ||
                           (needs == Precondition::several_levels && !has_levels);
    if (kind == point.kind && !is_barred) names.emplace_back(ours);
  }
  return names;
}

Time slowest_rank(const CollectivePoint& point, ScenarioChoice choice, const std::vector<std::string>& assignments,
                  const Catalog& catalog, const Execution& execution) {
  choice.system.assignments.insert(choice.system.assignments.end(), assignments.begin(), assignments.end());
  Setup setup(choice, catalog);
  const std::string size = point.kind == Collective::barrier ? "" : fmt::format(",size={}", point.bytes.count());
  const auto call = load_workload(
      fmt::format("{}:ranks={}{}", name_of(point.kind), std::int64_t{point.nodes} * choice.job.ranks_per_node, size));
  return simulate(setup.arrange(*call), execution).time;
}

Winners winners_of(const std::vector<CollectivePoint>& points, std::uint32_t ppn) {
  Winners winners;
  for (const CollectivePoint& point : points) {
    auto& by_size = winners[point.kind][point.nodes * ppn];
    if (by_size.empty() || by_size.rbegin()->second != point.winner) by_size[point.bytes] = point.winner;
  }
  return winners;
}

}  // namespace

CollectiveAdvice tune_collectives(const CollectivePlan& plan, const Laboratory& laboratory) {
  const System system = load_system(plan.choice.system, laboratory.catalog);
  const auto contest = [&](std::size_t index, const Execution& own) {
    CollectivePoint point = plan.points[index];
    point.baseline = slowest_rank(point, plan.choice, {}, laboratory.catalog, own);
    for (const std::string& name : candidates_at(point, plan, system.machine)) {
      const Time time =
          slowest_rank(point, plan.choice, {fmt::format("mpi.collectives.{}={}", name_of(point.kind), name)},
                       laboratory.catalog, own);
      if (!point.winner.empty() && time >= point.time) continue;
      point.winner = name;
      point.time = time;
    }
    return point;
  };
  CollectiveAdvice advice{hand_out(plan.points.size(), laboratory.execution, contest), ""};
  if (plan.format == nullptr) return advice;

  // The file also chooses the steps within a node-aware algorithm.
  advice.file = plan.format->write(winners_of(advice.points, plan.choice.job.ranks_per_node),
                                   system.library.collectives.segment());
  const TemporaryFolder folder;
  write_whole(folder.path() / "rules", advice.file);
  const std::vector<std::string> loaded{fmt::format("mpi.tuning={{file: '{}', enabled: true, within_levels: false}}",
                                                    (folder.path() / "rules").string())};
  const std::vector<Time> times =
      hand_out(plan.points.size(), laboratory.execution, [&](std::size_t index, const Execution& own) {
        return slowest_rank(plan.points[index], plan.choice, loaded, laboratory.catalog, own);
      });
  for (std::size_t i = 0; i < times.size(); ++i) advice.points[i].time = times[i];
  return advice;
}

}  // namespace fabrisim
