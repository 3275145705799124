#include "tools/studies/saturate/saturate.hpp"

#include "sim/units/quantity.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

double parse_load(std::string_view text) {
  const double load = parse_number(text);
  if (load <= 0 || load > 1) throw InputError("{} is not a share of a link; give loads above 0 and up to 1", text);
  return load;
}

bool sends_ordered(const Arguments& arguments, const System& system) {
  if (arguments.has("--traffic")) return arguments.choice("--traffic", {"bulk", "ordered"}) == 1;
  if (system.machine.steering.ordered == SteeringSpec::Ordered::per_packet) return false;
  if (system.settings.values().at("routing.ordered").source == Source::command_line) return true;
  warn("these packets are bulk data, which adapts packet by packet; --traffic ordered holds them to routing.ordered");
  return false;
}

Report run_saturate(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  const Machine& machine = system.machine;
  const auto of_mpi = [](const std::string& assignment) {
    return assignment.starts_with("mpi") || assignment.starts_with("nic.message_rate");
  };
  if (const auto set = arguments.all("--set"); arguments.has("--mpi") || std::any_of(set.begin(), set.end(), of_mpi)) {
    warn("saturate sends packets, not messages, so MPI's settings and nic.message_rate have no effect");
  }
  const SaturationPlan plan{traffic_patterns()[arguments.choice("--pattern", names_of(traffic_patterns()))],
                            arguments.has("--loads") ? arguments.list("--loads", parse_load) : std::vector<double>(),
                            arguments.value("--duration", parse_time), seed_from(arguments),
                            sends_ordered(arguments, system)};
  const Saturation saturation = saturate(machine, plan, session.execution());

  Json::array_t rows;
  Table table("rrrr");
  table.row({"offered", "accepted", "mean latency", "99% latency"});
  for (const auto& [offered, accepted, latency] : saturation.points) {
    if (latency.count() < 1000) {
      warn(fmt::format("only {} arrived at load {}; lengthen --duration", counted(latency.count(), "packet"), offered));
    }
    rows.push_back({{"offered", offered},
                    {"accepted", accepted},
                    {"latency_s", Json{{"mean", latency.mean()}, {"p99", latency.percentile(99)}}}});
    table.row({fmt::format("{:.3f}", offered), fmt::format("{:.3f}", accepted), show(latency.mean()),
               show(latency.percentile(99))});
  }
  return {{{"machine", machine.name},
           {"routing", machine.routing_name},
           {"pattern", plan.pattern.name},
           {"traffic", plan.ordered ? "ordered" : "bulk"},
           {"duration_s", plan.duration},
           {"warm_up_s", saturation.warm_up},
           {"rows", rows},
           {"saturation", saturation.saturates_at},
           {"packets", Json{{"hops", saturation.switch_crossings}}}},
          fmt::format("{} traffic on {} ({}; {} routing)\nmeasured for {} after a warm-up of {}; loads are shares of a "
                      "NIC's link\n\n{}",
                      plan.pattern.name, machine.name, machine.topology->shape(), machine.routing_name,
                      show(plan.duration), show(saturation.warm_up), table.text()) +
              (saturation.saturates_at ? fmt::format("\nIt saturates at {:.3g}.\n", *saturation.saturates_at) : "")};
}

}  // namespace

Command saturate_command() {
  return {"saturate",
          "Measure accepted load and latency under synthetic traffic",
          "saturate --on example-dragonfly --pattern group-shift --loads 0.1,0.3",
          with_simulation_options({
              {"--pattern", "NAME", "A traffic pattern from `fabrisim list`", Option::Kind::optional, "uniform"},
              {"--loads", "A,B,...", "Offered shares of each NIC's link; by default, search for the saturation point"},
              {"--traffic", "KIND", "bulk, or ordered as routing.ordered says; bulk unless --set gives that key"},
              {"--duration", "TIME", "How long to measure, after a warm-up", Option::Kind::optional, "500us"},
          }),
          run_saturate,
          Keeps::result};
}

}  // namespace fabrisim
