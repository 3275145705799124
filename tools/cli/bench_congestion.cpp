#include "sim/units/quantity.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/bench/congestion.hpp"

namespace fabrisim {
namespace {

Json figures_of(const CanaryTimes& times) {
  const auto both = [](const TimeHistogram& time) { return Json{{"mean", time.mean()}, {"p99", time.percentile(99)}}; };
  return {{"latency_s", both(times[0])},
          {"bandwidth_bytes_per_s", Json{{"mean", gpcnet::bandwidth_bytes / times[1].mean()},
                                         {"p99", gpcnet::bandwidth_bytes / times[1].percentile(99)}}},
          {"allreduce_s", both(times[2])}};
}

Report run_congestion(const Arguments& arguments) {
  const Session session(arguments);
  ScenarioChoice choice = scenario_from(arguments);
  choice.job.placement = "block";
  Setup setup(choice, arguments.catalog());
  print_warnings(setup);
  const std::uint32_t nodes = arguments.count("--nodes", 1);
  const Congestion result =
      measure_congestion(setup, nodes, arguments.value("--warm-up", parse_time), session.execution());

  constexpr std::array keys{"latency", "bandwidth", "allreduce"};
  constexpr std::array labels{"random ring latency, 8 B", "random ring bandwidth a rank, 128 KiB", "allreduce, 8 B"};
  Json impact = Json::object();
  Json tail_impact = Json::object();
  Table table("lrrrr");
  table.row({"test", "isolated", "loaded", "impact", "at 99%"});
  for (std::size_t test = 0; test < keys.size(); ++test) {
    const TimeHistogram& isolated = result.isolated[test];
    const TimeHistogram& loaded = result.loaded[test];
    const double mean = loaded.mean().real() / isolated.mean().real();
    const double tail = loaded.percentile(99).real() / isolated.percentile(99).real();
    impact[keys[test]] = mean;
    tail_impact[keys[test]] = tail;
    const auto shown = [&](Time time) {
      return gpcnet::tests[test] == gpcnet::Test::bandwidth ? show(gpcnet::bandwidth_bytes / time) : show(time);
    };
    table.row({labels[test], shown(isolated.mean()), shown(loaded.mean()), fmt::format("{:.2f}x", mean),
               fmt::format("{:.2f}x", tail)});
  }
  const System& system = setup.system();
  session.warn_of_idle_variables(system);
  return {
      {{"machine", system.machine.name},
       {"nodes", nodes},
       {"ppn", result.ranks_per_node},
       {"impact", impact},
       {"impact_p99", tail_impact},
       {"isolated", figures_of(result.isolated)},
       {"loaded", figures_of(result.loaded)}},
      fmt::format("GPCNeT: {} of {} nodes measure, at {} a node\non {}\n\n{}", result.canary_nodes, nodes,
                  counted(result.ranks_per_node, "rank"), system_line(system.machine, system.library), table.text())};
}

}  // namespace

Command bench_congestion_command() {
  std::vector<Option> options = with_job_options({
      {"--nodes", "N", "Nodes in all; a fifth of them measure", Option::Kind::required},
      {"--warm-up", "TIME", "How long the congestors run before the measuring starts", Option::Kind::optional, "1.5ms"},
  });
  options = without(options, {"--with", "--background", "--placement", "--buffers"});
  return {"bench congestion",
          "Measure how congestors harm other traffic, as GPCNeT does",
          "bench congestion --on frontier --nodes 64 --ppn 4",
          options,
          run_congestion,
          Keeps::result};
}

}  // namespace fabrisim
