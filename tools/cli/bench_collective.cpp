#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/bench/collective_time.hpp"

namespace fabrisim {
namespace {

Report run_collective(const Arguments& arguments, Collective kind) {
  const Session session(arguments);
  Setup setup(scenario_from(arguments), arguments.catalog());
  print_warnings(setup);
  const std::uint32_t nodes = arguments.count("--nodes", 1);
  Json::array_t rows;
  Table table("rrrr");
  table.row({"size", "mean", "min", "max"});
  for (const Bytes bytes : kind == Collective::barrier ? std::vector{Bytes()} : sizes_from(arguments)) {
    const auto [mean, least, most] = time_collective(setup, {kind, nodes, bytes}, session.execution());
    rows.push_back({{"bytes", bytes}, {"time_s", mean}, {"min_s", least}, {"max_s", most}});
    table.row({show(bytes), show(mean), show(least), show(most)});
  }
  const System& system = setup.system();
  const Job& job = setup.job();
  session.warn_of_idle_variables(system);
  return {{{"machine", system.machine.name},
           {"nodes", nodes},
           {"ppn", job.ranks_per_node},
           {"rows", rows},
           {"approximations", session.approximations()}},
          fmt::format("One {} on {}, {} a node ({})\non {}\n\n{}{}", name_of(kind), counted(nodes, "node"),
                      counted(job.ranks_per_node, "rank"), job.reason, system_line(system.machine, system.library),
                      table.text(), bullets("Approximations", session.approximations()))};
}

}  // namespace

Command bench_collective_command(Collective kind) {
  std::vector<Option> own{{"--nodes", "N", "How many nodes", Option::Kind::optional, "2"}};
  if (kind != Collective::barrier) own.push_back(sizes_option("8,64,512,4KiB,32KiB"));
  const std::string name = fmt::format("bench {}", name_of(kind));
  return {name,
          "Time this collective, as OSU's benchmarks do",
          name + " --on frontier --nodes 4 --ppn 4",
          with_job_options(std::move(own)),
          [kind](const Arguments& arguments) { return run_collective(arguments, kind); },
          Keeps::result};
}

}  // namespace fabrisim
