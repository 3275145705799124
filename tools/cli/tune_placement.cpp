#include "models/placement/rank_files.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/placement/best_placement.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> launch_lines(RankFile format, const std::string& path) {
  const std::string word = shell_word(path);
  switch (format) {
    case RankFile::mpich: return {"export MPICH_RANK_REORDER_METHOD=3", "export MPICH_RANK_REORDER_FILE=" + word};
    case RankFile::blue_gene: return {"runjob --mapping " + word + " ..."};
    case RankFile::slurm: return {"export SLURM_HOSTFILE=" + word, "srun --distribution=arbitrary ..."};
    default: return {"mpirun --rankfile " + word + " ..."};
  }
}

bool reads_rank_orders(const System& system) {
  return std::any_of(system.known_variables.begin(), system.known_variables.end(),
                     [](const Variable& variable) { return variable.keys.front() == "mpi.placement_file"; });
}

void check_format(RankFile format, const Topology& topology) {
  if (format == RankFile::blue_gene && topology.family() != "torus") throw InputError("--emit bluegene needs a torus");
  if (format >= RankFile::slurm && !topology.has_host_names())
    warn("the machine does not name its hosts, so the file has node0, node1 and so on; set topology.hosts");
}

Report advise_on_placement(const Arguments& arguments) {
  if (arguments.has("--emit") && !arguments.has("-o")) throw InputError("--emit needs -o FILE");
  const auto format = static_cast<RankFile>(arguments.choice("--emit", {"mpich", "bluegene", "slurm", "openmpi"}));
  const ScenarioChoice choice = scenario_from(arguments);
  std::optional<Setup> setup(std::in_place, choice, arguments.catalog());
  print_warnings(*setup);
  check_format(format, *setup->system().machine.topology);
  const auto workload = workload_from(arguments);
  const Session session(arguments);
  const PlacementAdvice advice =
      tune_placement({choice, workload.get()}, setup, {arguments.catalog(), session.execution()});
  const PlacementCandidate& best = advice.candidates.front();

  Json::array_t rows;
  Table table("lrr");
  const auto change = [&](Time time) { return advice.baseline.zero() ? 0 : time.real() / advice.baseline.real() - 1; };
  for (const auto& [name, order, result] : advice.candidates) {
    const bool done = result.is_done();
    rows.push_back({{"placement", name},
                    {"time_s", done ? Json(result.time) : Json()},
                    {"change", done ? Json(change(result.time)) : Json()},
                    {"status", result.status_name()}});
    table.row({name, done ? show(result.time) : std::string(result.status_name()),
               done ? fmt::format("{:+.1f}%", 100 * change(result.time)) : ""});
  }
  Json::array_t allocations;
  Table by_policy("lrl");
  for (const auto& [policy, mean, worst] : advice.allocations) {
    allocations.push_back({{"allocation", policy}, {"time_s", mean}, {"worst_s", worst}});
    by_policy.row({policy, show(mean), worst == mean ? "" : "at worst " + show(worst)});
  }
  // A baseline with other nodes, or with nodes that are not filled in turn, is no order of ranks.
  const bool can_write = best.result.is_done() && best.result.time <= advice.baseline;
  const bool gains = can_write && best.result.time < advice.baseline;
  Report report{{{"nodes", advice.nodes.size()},
                 {"ppn", setup->job().ranks_per_node},
                 {"baseline", Json{{"time_s", advice.baseline}}},
                 {"best", Json{{"time_s", can_write ? best.result.time : advice.baseline},
                               {"placement", gains ? best.name : "as it is"}}},
                 {"rows", rows},
                 {"allocations", allocations}},
                table.text() + by_policy.section("Allocation policies, with the best order")};
  std::vector<std::string> verdict{
      gains ? fmt::format("The order `{}` takes {}, against {} now: {} less.", best.name, show(best.result.time),
                          show(advice.baseline), percent(-change(best.result.time)))
            : fmt::format("Keep the placement as it is: nothing tried beats its {}.", show(advice.baseline))};
  std::vector<std::string> lines;
  if (arguments.has("-o") && can_write) {
    report.files[arguments.text("-o")] = rank_file_text(format, *setup->system().machine.topology, best.order,
                                                        advice.nodes, setup->job().ranks_per_node);
    if (format != RankFile::mpich || reads_rank_orders(setup->system())) {
      lines = launch_lines(format, arguments.text("-o"));
    } else {
      verdict.push_back(fmt::format("The library {} reads no order of ranks; --emit names the launchers' formats.",
                                    setup->system().library.name));
      lines = {"--placement " + shell_word(arguments.text("-o"))};
    }
  } else if (arguments.has("-o")) {
    warn(fmt::format("{} is not written: every order of ranks on these nodes is slower than your own placement",
                     arguments.text("-o")));
  }
  name_subject(report, *workload, setup->system().machine.name, &best.result);
  TrialResult notes;
  notes.approximations = best.result.approximations;
  conclude(report, verdict, {&notes, 1}, lines);
  return report;
}

}  // namespace

Command tune_placement_command() {
  return {"tune placement",
          "Find a better order of ranks for a workload's traffic",
          "tune placement fft:ranks=64 --on example-torus --ppn 4 -o MPICH_RANK_ORDER",
          with_workload_options({{"-o", "FILE", "The best placement"},
                                 {"--emit", "FORMAT", "Of that file: mpich (default), bluegene, slurm or openmpi"}}),
          advise_on_placement,
          Keeps::result};
}

}  // namespace fabrisim
