#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/bench/latency.hpp"

namespace fabrisim {
namespace {

Report run_latency(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  const LatencyCurve curve = measure_latency(system, pair_from(arguments, system.machine), sizes_from(arguments),
                                             seed_from(arguments), session.execution(), buffers_from(arguments));
  session.warn_of_idle_variables(system);
  Json::array_t rows;
  Table table("rrl");
  table.row({"size", "latency", "protocol"});
  for (const auto& [bytes, time, protocol] : curve.points) {
    const std::string name(protocol_names[static_cast<std::size_t>(protocol)]);
    rows.push_back({{"bytes", bytes}, {"time_s", time}, {"protocol", name}});
    table.row({show(bytes), show(time), name});
  }
  return {{{"machine", system.machine.name},
           {"pair", Json::array_t{curve.pair.first, curve.pair.second}},
           {"switches", curve.switches},
           {"rows", rows}},
          fmt::format("Half a round trip between nodes {} and {}, across {}\non {}\n\n{}", curve.pair.first,
                      curve.pair.second, counted(curve.switches, "switch"), system_line(system.machine, system.library),
                      table.text())};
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

}  // namespace fabrisim
