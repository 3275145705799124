#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report advise_on_thresholds(const Arguments& arguments) {
  const auto memory_limit =
      arguments.has("--memory-limit") ? std::optional(arguments.value("--memory-limit", parse_bytes)) : std::nullopt;
  return storable_report(tune_thresholds(GivenScenario(arguments).scenario, memory_limit, execution_from(arguments)));
}

Collective parse_collective(std::string_view name) {
  return static_cast<Collective>(index_among(names_of(collective_names), name));
}

Report advise_on_collectives(const Arguments& arguments) {
  CollectivesPlan plan{arguments.list("--collectives", parse_collective),
                       arguments.list("--nodes", parse_count),
                       sizes_from(arguments),
                       {},
                       arguments.text("-o")};
  if (arguments.has("--emit"))
    plan.format = std::array{open_mpi_tuning, mpich_tuning, nccl_tuning}.at(
        arguments.choice("--emit", {"openmpi", "mpich", "nccl"}))();
  if (!arguments.has("WORKLOAD"))
    refuse_given(arguments, with_region_options({{"--compute-scale", "", ""}, {"--allow-incomplete", "", ""}}),
                 "a WORKLOAD");
  const CollectiveAdvice advice = tune_collectives(GivenScenario(arguments).scenario, plan, execution_from(arguments));
  Report report = storable_report(advice);
  if (advice.file) report.files[plan.file] = *advice.file;
  return report;
}

Report advise_on_placement(const Arguments& arguments) {
  if (arguments.has("--emit") && !arguments.has("-o")) throw InputError("--emit needs -o FILE");
  const PlacementPlan plan{arguments.text("-o"), static_cast<RankFile>(arguments.choice(
                                                     "--emit", {"mpich", "bluegene", "slurm", "openmpi"}))};
  const PlacementAdvice advice = tune_placement(GivenScenario(arguments).scenario, plan, execution_from(arguments));
  Report report = storable_report(advice);
  if (advice.file) report.files[plan.file] = *advice.file;
  return report;
}

}  // namespace

Command tune_thresholds_command() {
  return {
      "tune thresholds",
      "Find the library's best protocol thresholds, or NCCL's channels, for a workload",
      "tune thresholds halo3d:ranks=64,size=32KiB --on frontier --ppn 8",
      with_workload_options(
          {{"--memory-limit", "SIZE",
            "The most unexpected data and added buffers for a rank; by default its share of a tenth of node.memory"}}),
      advise_on_thresholds,
      Keeps::result};
}

Command tune_collectives_command() {
  std::vector<Option> options = with_optional(
      with_workload_options({
          {"--nodes", "A,B,...", "Without a WORKLOAD: node counts; by default 2,3,4,7,8, or for NCCL 1,2,4,8"},
          {"--sizes", "A,B,...",
           "Without a WORKLOAD: message sizes; by default 8 B to 1 MiB, or for NCCL 1 KiB to 1 GiB"},
          {"--collectives", "A,B,...", "Which to tune; by default the workload's, or the common ones"},
          {"--emit", "FORMAT", "openmpi, mpich or nccl: try only its safe algorithms, and write its rules"},
          {"-o", "FILE", "The rules"},
      }),
      "WORKLOAD");
  for (Option& option : options) {
    if (option.name == "--ppn")
      option.help = "Ranks a node; by default the workload's, or 8, or for NCCL one for each GPU";
    if (option.name == "--compute-scale") option.fallback.clear();
  }
  return {"tune collectives",
          "Find the quickest collective algorithm by size and rank count",
          "tune collectives --on sierra --mpi openmpi-ucx --nodes 2,3,8 --emit openmpi -o rules.conf",
          options,
          advise_on_collectives,
          Keeps::result,
          {" # rank counts\n", "0 # collectives\n", "{\n \"collective=", "# For NCCL's example tuner plug-in."}};
}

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
