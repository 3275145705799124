#include "tools/studies/rules/rules.hpp"

#include "mpi_replay/trace/mpi_function.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/bench/collective_time.hpp"

namespace fabrisim {
namespace {

Timings time_the_model(Setup& setup, const Arguments& arguments, const Execution& execution) {
  using enum Collective;
  const std::uint32_t nodes = arguments.count("--nodes", 1);
  Curves curves;
  for (const Collective kind :
       {barrier, bcast, reduce, allreduce, scan, exscan, gather, scatter, allgather, alltoall}) {
    for (const Bytes bytes : kind == barrier ? std::vector{Bytes()} : sizes_from(arguments)) {
      curves[mpi_name(name_of(kind)).substr(4)][bytes] =
          time_collective(setup, {kind, nodes, bytes, true}, execution).mean;
    }
  }
  return {{{nodes, std::ssize(setup.job().placement), "MPI_COMM_WORLD"}, curves}};
}

/// `columns` are the names of a finding's subject and of its two times.
void add_findings(Report& report, const std::string& key, std::string_view title,
                  const std::vector<Violation>& findings, const std::array<std::string, 3>& columns) {
  Json::array_t list;
  Table table("lrrrrrl");
  table.row({columns[0], "size", columns[1], columns[2], "nodes", "ranks", "communicator"});
  for (const auto& [rule, circumstance, bytes, left, right] : findings) {
    const auto& [nodes, ranks, communicator] = circumstance;
    list.push_back({{columns[0], rule},
                    {"bytes", bytes},
                    {columns[1] + "_s", left},
                    {columns[2] + "_s", right},
                    {"nodes", nodes},
                    {"ranks", ranks},
                    {"communicator", communicator}});
    table.row({rule, show(bytes), show(left), show(right), std::to_string(nodes), std::to_string(ranks), communicator});
  }
  report.data[key] = list;
  report.text += findings.empty() ? fmt::format("\n{}: none\n", title) : table.section(title);
}

Report report_rules(const std::string& subject, const Timings& timings) {
  const Verdict verdict = check_rules(timings);
  Report report{{{"comparisons", verdict.comparisons}, {"unchecked", verdict.unchecked}},
                fmt::format("{} of mpiBench's rules\non {}\n", counted(verdict.comparisons, "check"), subject)};
  add_findings(report, "violations", "Violations", verdict.violations, {"rule", "left", "right"});
  report.text += bullets("Not checked, for want of times", verdict.unchecked);
  return report;
}

Report on_files(const Arguments& arguments, double tolerance) {
  refuse_given(arguments, with_job_options({}), "the model; give files or --on, not both");
  const Timings first = read_mpibench(arguments.text("FILE"), warn);
  if (!arguments.has("NEWER")) return report_rules(arguments.text("FILE"), first);
  const Timings second = read_mpibench(arguments.text("NEWER"), warn);
  Report report = report_rules(arguments.text("NEWER"), second);
  const Verdict changes = compare_timings(first, second, tolerance);
  if (changes.comparisons == 0) throw InputError("the two files share no operation at the same size, nodes and ranks");
  std::array<std::vector<Violation>, 2> by_direction;
  for (const Violation& change : changes.violations) by_direction[change.right > change.left ? 0 : 1].push_back(change);
  add_findings(report, "regressions", "Slower in the second file", by_direction[0], {"operation", "first", "second"});
  add_findings(report, "improvements", "Faster in the second file", by_direction[1], {"operation", "first", "second"});
  return report;
}

Report on_model(const Arguments& arguments, double tolerance) {
  const Session session(arguments);
  ScenarioChoice choice = scenario_from(arguments);
  if (choice.job.ranks_per_node == 0)
    choice.job.ranks_per_node = default_ranks_per_node(load_system(choice.system, arguments.catalog()).machine,
                                                       choice.buffers == Buffers::gpu, 4);
  choice.job.placement = "block";
  Setup in_blocks(choice, arguments.catalog());
  print_warnings(in_blocks);
  choice.job.placement = "cyclic";
  Setup cyclic(choice, arguments.catalog());
  const Timings timings = time_the_model(in_blocks, arguments, session.execution());
  Report report = report_rules(system_line(in_blocks.system().machine, in_blocks.system().library), timings);
  add_findings(report, "block_against_cyclic", "Block and cyclic placement differ",
               compare_timings(timings, time_the_model(cyclic, arguments, session.execution()), tolerance).violations,
               {"operation", "block", "cyclic"});
  session.warn_of_idle_variables(in_blocks.system());
  return report;
}

Report run_rules(const Arguments& arguments) {
  const double tolerance = arguments.value("--tolerance", parse_number);
  if (tolerance < 0) throw InputError("--tolerance cannot be negative");
  if (arguments.has("FILE")) return on_files(arguments, tolerance);
  if (!arguments.has("--on")) throw InputError("give an output of mpiBench, or --on MACHINE");
  return on_model(arguments, tolerance);
}

}  // namespace

Command rules_command() {
  using enum Option::Kind;
  std::vector<Option> options = with_job_options({
      {"FILE", "", "An output of mpiBench"},
      {"NEWER", "", "A second output, to compare with the first"},
      {"--tolerance", "SHARE", "By which two outputs, or two placements, may differ", optional, "10%"},
      {"--nodes", "N", "Nodes of the model", optional, "4"},
      sizes_option("8,1KiB,64KiB"),
  });
  options = with_optional(without(options, {"--placement"}), "--on");
  for (Option& option : options) {
    if (option.name == "--ppn")
      option.help = "Ranks a node of the model; by default 4, or one for each GPU with --buffers gpu";
  }
  return {"rules", "Check mpiBench's consistency rules, on its output or on the model", "rules --on sierra --nodes 4",
          options, run_rules};
}

}  // namespace fabrisim
