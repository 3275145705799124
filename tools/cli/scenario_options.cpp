#include "tools/cli/scenario_options.hpp"

#include "models/transport/network.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

SystemChoice system_choice(const Arguments& arguments, const std::string& name) {
  return {arguments.text(name),
          arguments.all("--set"),
          arguments.text("--mpi"),
          {arguments.text("--fail-links"), arguments.all("--slow-links"),
           arguments.has("--seed") ? seed_from(arguments) : 1},
          arguments.all("--env"),
          arguments.text("--env-file"),
          static_cast<NetworkModel>(arguments.choice("--model", names_of(network_model_names)))};
}

void print_warnings(const std::vector<std::string>& warnings, const Machine& machine) {
  for (const std::string& warning : warnings) warn(warning);
  for (const std::string& sentence : left_out_by_model(machine)) warn(sentence);
}

}  // namespace

std::vector<Option> with_machine_options(std::vector<Option> own) {
  own.push_back(
      {"--set", "KEY=VALUE", "Override a key of the machine file; the value is YAML", Option::Kind::repeated});
  own.push_back({"--mpi", "LIBRARY", "A library profile, by name or file, in place of the machine's own"});
  own.push_back({"--env", "NAME=VALUE", "A variable of the real library", Option::Kind::repeated});
  own.push_back({"--env-file", "JOBSCRIPT", "Take the variables that a job script exports; it is read, never run"});
  return own;
}

std::vector<Option> with_simulation_options(std::vector<Option> own) {
  own.push_back(
      {"--on", "MACHINE", "A preset, a machine file, or a site's fabric description", Option::Kind::required});
  own = with_machine_options(std::move(own));
  own.push_back({"--fail-links", "X", "A share of the links between switches, or names as in 'g0.s1 -> g2.s5'"});
  own.push_back({"--slow-links", "X:FACTOR", "Such links, at FACTOR of their bandwidth", Option::Kind::repeated});
  own.push_back({"--model", "M", "Of the network: packet, flow or analytic", Option::Kind::optional, "packet"});
  own.push_back({"--seed", "N", "Seeds every random choice", Option::Kind::optional, "1"});
  own.push_back(threads_option());
  return own;
}

std::vector<Option> with_job_options(std::vector<Option> own) {
  using enum Option::Kind;
  own = with_simulation_options(std::move(own));
  own.insert(own.end(),
             {
                 {"--ppn", "N",
                  "Ranks a node; by default as recorded, at most node.cores; with GPU buffers, one for each GPU"},
                 {"--placement", "P",
                  "block (default), cyclic, folded, random, an order such as TEDCBA, a map file or a rank order file"},
                 {"--allocation", "A", "first, random, spread, or a Slurm host list", optional, "first"},
                 {"--with", "WORKLOAD[@HOSTS]", "A neighbouring job, repeated while the main job lasts", repeated},
                 {"--background", "LOAD", "Random traffic among all other nodes, as a share of their links"},
                 {"--traffic-class", "NAME", "The main job's traffic class"},
                 {"--neighbour-class", "NAME", "The traffic class of all other traffic"},
                 buffers_option(),
             });
  return own;
}

ScenarioChoice scenario_from(const Arguments& arguments) {
  ScenarioChoice choice{system_choice(arguments, "--on"), {}, arguments.all("--with")};
  choice.job = {arguments.has("--ppn") ? arguments.count("--ppn", 1) : 0, arguments.text("--placement"),
                arguments.text("--allocation"), seed_from(arguments)};
  if (arguments.has("--background")) choice.background = arguments.value("--background", parse_number);
  if (choice.background < 0 || choice.background > 1)
    throw InputError("--background is a share of a link, from 0 to 1");
  choice.traffic_class = arguments.text("--traffic-class");
  choice.neighbour_class = arguments.text("--neighbour-class");
  if (arguments.has("--compute-scale")) choice.compute_scale = arguments.value("--compute-scale", parse_number);
  if (choice.compute_scale < 0) throw InputError("--compute-scale cannot be negative");
  choice.allow_incomplete = arguments.has("--allow-incomplete");
  choice.buffers = buffers_from(arguments);
  return choice;
}

Option threads_option() { return {"--threads", "N", "The most threads to use; by default one for each core"}; }

Option buffers_option() { return {"--buffers", "WHERE", "host (default) or gpu"}; }

Buffers buffers_from(const Arguments& arguments) {
  if (!arguments.has("--buffers")) return Buffers::unstated;
  return arguments.choice("--buffers", {"host", "gpu"}) == 1 ? Buffers::gpu : Buffers::host;
}

void print_warnings(const Setup& setup) { print_warnings(setup.warnings(), setup.system().machine); }

System system_from(const Arguments& arguments, const std::string& name) {
  System system = load_system(system_choice(arguments, name), arguments.catalog());
  print_warnings(system.settings.warnings(), system.machine);
  if (const auto placement = system.settings.values().find("mpi.placement");
      placement != system.settings.values().end() && name == "--on") {
    warn(placement->second.place + " has no effect, because this command places its own traffic");
  }
  return system;
}

std::uint64_t seed_from(const Arguments& arguments) {
  return static_cast<std::uint64_t>(arguments.value("--seed", parse_integer));
}

}  // namespace fabrisim
