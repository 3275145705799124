#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Option operation_option() { return {"--op", "OP", "send or put", Option::Kind::optional, "send"}; }

StreamOf stream_from(const Arguments& arguments) {
  return static_cast<StreamOf>(arguments.choice("--op", {"send", "put"}));
}

Report run_latency(const Arguments& arguments) {
  const MachineConfig machine = machine_from(arguments);
  return storable_report(
      bench_latency(machine, pair_plan_from(arguments, *machine.hardware()), execution_from(arguments)));
}

Report run_bandwidth(const Arguments& arguments) {
  const MachineConfig machine = machine_from(arguments);
  return storable_report(bench_bandwidth(machine, pair_plan_from(arguments, *machine.hardware()),
                                         stream_from(arguments), execution_from(arguments)));
}

Report run_message_rate(const Arguments& arguments) {
  const MachineConfig machine = machine_from(arguments);
  return storable_report(bench_message_rate(machine, pair_plan_from(arguments, *machine.hardware()),
                                            arguments.list("--ppn", parse_count), stream_from(arguments),
                                            execution_from(arguments)));
}

Report run_collective(const Arguments& arguments, Collective kind) {
  return storable_report(bench_collective(scenario_from(arguments), kind, arguments.count("--nodes", 1),
                                          sizes_from(arguments), execution_from(arguments)));
}

Report run_congestion(const Arguments& arguments) {
  return storable_report(bench_congestion(scenario_from(arguments), arguments.count("--nodes", 1),
                                          arguments.value("--warm-up", parse_time), execution_from(arguments)));
}

}  // namespace

Command bench_latency_command() {
  return {"bench latency",
          "Ping-pong between two nodes",
          "bench latency --on example-fat-tree --switches 5 --sizes 8,64KiB",
          with_pair_options({sizes_option("0,8,64,512,4KiB,16KiB,64KiB,256KiB,1MiB,4MiB")}),
          run_latency,
          Keeps::result};
}

Command bench_bandwidth_command() {
  return {"bench bandwidth",
          "Stream messages between two nodes, as osu_bw does",
          "bench bandwidth --on frontier --sizes 4KiB,1MiB",
          with_pair_options({sizes_option("8,64,512,4KiB,16KiB,64KiB,256KiB,1MiB"), operation_option()}),
          run_bandwidth,
          Keeps::result};
}

Command bench_message_rate_command() {
  return {"bench message-rate",
          "Sweep ranks a node, as osu_mbw_mr does, and name what limits the rate",
          "bench message-rate --on frontier --ppn 1,8,64",
          with_pair_options(
              {sizes_option("8"),
               {"--ppn", "A,B,...", "Ranks a node; by default powers of two up to node.cores, or to the GPUs"},
               operation_option()}),
          run_message_rate,
          Keeps::result};
}

Command bench_collective_command(Collective kind) {
  std::vector<Option> own{{"--nodes", "N", "How many nodes", Option::Kind::optional, "2"}};
  if (kind != Collective::barrier) own.push_back(sizes_option("8,64,512,4KiB,32KiB"));
  const std::string name = fmt::format("bench {}", name_of(kind));
  return {name,
          "Time this collective, as OSU's benchmarks or nccl-tests do",
          name + " --on frontier --nodes 4 --ppn 4",
          with_job_options(std::move(own)),
          [kind](const Arguments& arguments) { return run_collective(arguments, kind); },
          Keeps::result};
}

Command bench_congestion_command() {
  std::vector<Option> options = with_job_options({
      {"--nodes", "N", "Nodes in all; a fifth of them measure", Option::Kind::required},
      {"--warm-up", "TIME", "How long the congestors first run before the measuring; it doubles until the times settle",
       Option::Kind::optional, "1.5ms"},
  });
  options = without(options, {"--with", "--jobs", "--background", "--placement", "--buffers"});
  return {"bench congestion",
          "Measure how congestors harm other traffic, as GPCNeT does",
          "bench congestion --on frontier --nodes 64 --ppn 4",
          options,
          run_congestion,
          Keeps::result};
}

}  // namespace fabrisim
