#include "tools/studies/describe.hpp"

#include <cmath>

#include "sim/quantity.hpp"
#include "sim/settings_yaml.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

void add_links(Report& report, const Machine& machine, const Description& description) {
  Object classes;
  Table table("lrrr");
  for (std::size_t i = 0; i < machine.links.size(); ++i) {
    const LinkSpec& link = machine.links[i];
    const std::int64_t cables = description.cables[i];
    classes.push_back(
        {link.name, Object{{"cables", cables}, {"bytes_per_s", link.bandwidth}, {"latency_s", link.latency}}});
    table.row({link.name, with_commas(cables), show(link.bandwidth), show(link.latency)});
  }
  report.data.push_back({"links", classes});
  report.text += table.section("Cables");
}

Report run(const Arguments& arguments) {
  const System system = system_from(arguments, "MACHINE");
  const Machine& machine = system.machine;
  if (arguments.has("--yaml")) return {{{"yaml", write_yaml(system.settings)}}, write_yaml(system.settings)};
  const Wiring& wiring = machine.wiring();
  const Description description = describe(system);
  const Distances& distances = description.distances;
  Report report{{{"name", machine.name},
                 {"topology", machine.topology->shape()},
                 {"routing", machine.routing_name},
                 {"library", system.library.name},
                 {"nodes", wiring.nodes()},
                 {"nics", wiring.nics()},
                 {"switches", wiring.switches()},
                 {"switch_links", description.switch_links},
                 {"diameter_links", distances.longest},
                 {"mean_distance_links", distances.mean},
                 {"bisection_bytes_per_s", description.bisection},
                 {"cost", description.cost},
                 {"defaulted", description.defaulted}},
                system_line(machine, system.library) + "\n\n"};
  Table table("ll");
  table.row({"Nodes", fmt::format("{}, with {} each and {} in all", with_commas(wiring.nodes()),
                                  counted(machine.node.cores, "core"), counted(wiring.nics(), "NIC"))});
  table.row({"Switches", fmt::format("{}, joined by {}", with_commas(wiring.switches()),
                                     counted(description.switch_links, "cable"))});
  table.row({"Distance", fmt::format("at most {} between switches, {:.2f} on average",
                                     counted(distances.longest, "link"), distances.mean)});
  table.row({"Bisection", show(description.bisection) + " each way"});
  if (description.cost) table.row({"Cost", with_commas(std::llround(*description.cost))});
  report.text += table.text();
  add_links(report, machine, description);
  if (!description.defaulted.empty()) report.text += bullets("Assumed by default", {join(description.defaulted)});
  return report;
}

}  // namespace

Command describe_command() {
  return {"describe", "Show a machine's size, distances, bisection and cost", "describe example-dragonfly",
          with_machine_options({{"MACHINE", "", "A preset or a machine file", Option::Kind::required},
                                {"--yaml", "", "Print the whole resolved machine file", Option::Kind::flag}}),
          run};
}

}  // namespace fabrisim
