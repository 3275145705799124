#include "sim/quantity.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/latency.hpp"

namespace fabrisim {
namespace {

Bytes parse_message_size(std::string_view text) {
  const Bytes bytes = parse_bytes(text);
  if (bytes > size_limit) throw InputError("{} is past the limit of {}", text, show(size_limit));
  return bytes;
}

NodePair pair_from(const Arguments& arguments, const Machine& machine) {
  if (arguments.has("--pair") && arguments.has("--switches")) throw InputError("give --pair or --switches, not both");
  if (arguments.has("--switches")) return pair_apart(machine, arguments.count("--switches", 0));
  if (!arguments.has("--pair")) return {};
  const auto nodes = arguments.list("--pair", parse_count);
  if (nodes.size() != 2) throw InputError("--pair takes two nodes, as in 0,7");
  return {nodes[0], nodes[1]};
}

Report run(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  const LatencyCurve curve =
      measure_latency(system, pair_from(arguments, system.machine), arguments.list("--sizes", parse_message_size),
                      seed_from(arguments), session.execution());
  Value::List rows;
  Table table("rrl");
  table.row({"size", "latency", "protocol"});
  for (const auto& [bytes, time, protocol] : curve.points) {
    const std::string name(protocol_names[static_cast<std::size_t>(protocol)]);
    rows.emplace_back(Object{{"bytes", bytes}, {"time_s", time}, {"protocol", name}});
    table.row({show(bytes), show(time), name});
  }
  return {{{"machine", system.machine.name},
           {"pair", Value::List{curve.pair.first, curve.pair.second}},
           {"switches", curve.switches},
           {"rows", rows}},
          fmt::format("Half a round trip between nodes {} and {}, across {}\non {}\n\n{}", curve.pair.first,
                      curve.pair.second, counted(curve.switches, "switch"), system_line(system.machine, system.library),
                      table.text())};
}

}  // namespace

Command bench_latency_command() {
  return {"bench latency", "Ping-pong between two nodes",
          "bench latency --on example-fat-tree --switches 5 --sizes 8,64KiB",
          with_simulation_options({
              {"--sizes", "A,B,...", "Message sizes", Option::Kind::optional,
               "0,8,64,512,4KiB,16KiB,64KiB,256KiB,1MiB,4MiB"},
              {"--pair", "A,B", "The two nodes; by default 0,1"},
              {"--switches", "H", "Choose a pair whose route crosses this many switches"},
          }),
          run};
}

}  // namespace fabrisim
