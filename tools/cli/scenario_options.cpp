#include "tools/cli/scenario_options.hpp"

#include "mpi_replay/scenario/training_library.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "sim/parallel/thread_pool.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/loaded_machine.hpp"
#include "tools/cli/progress_meter.hpp"
#include "tools/report/stored_scenario.hpp"

namespace fabrisim {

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
  own.push_back({"--model", "M", "Of the network: hybrid, packet, flow or analytic", Option::Kind::optional, "hybrid"});
  own.push_back({"--seed", "N", "Seeds every random choice but a workload's own", Option::Kind::optional, "1"});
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
                 jobs_option(),
                 {"--traffic-class", "NAME", "The main job's traffic class"},
                 {"--neighbour-class", "NAME", "The traffic class of all other traffic"},
                 buffers_option(),
             });
  return own;
}

std::vector<Option> with_workload_options(std::vector<Option> own) {
  own.insert(
      own.begin(),
      {
          {"WORKLOAD", "", "A trace's anchor file or folder, or a generator or model file as NAME:key=value,...",
           Option::Kind::required},
          {"--compute-scale", "F", "Multiplies compute times", Option::Kind::optional, "1"},
          {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time", Option::Kind::flag},
      });
  return with_job_options(with_region_options(std::move(own)));
}

std::vector<Option> with_region_options(std::vector<Option> own) {
  own.insert(own.end(), {{"--region", "NAME", "Replay only a phase that `inspect` names, or a region of an OTF2 trace"},
                         {"--from", "TIME", "Replay only what was recorded from this time on"},
                         {"--to", "TIME", "Replay only what was recorded before this time"}});
  return own;
}

std::string region_from(const Arguments& arguments) {
  if (!arguments.has("--from") && !arguments.has("--to")) return arguments.text("--region");
  if (arguments.has("--region")) throw InputError("give --region, or --from and --to, not both");
  for (const char* const option : {"--from", "--to"}) {
    if (arguments.has(option)) static_cast<void>(arguments.value(option, parse_time));
  }
  return fmt::format("{}..{}", trim(arguments.text("--from")), trim(arguments.text("--to")));
}

Option threads_option() { return {"--threads", "N", "The most threads to use; by default one for each core"}; }

Option jobs_option() {
  return {"--jobs", "LOG", "An SWF or sacct -P log, or `usual`, whose jobs fill the other nodes"};
}

Option buffers_option() { return {"--buffers", "WHERE", "host (default) or gpu"}; }

std::shared_ptr<const JobLog> job_log_from(const Arguments& arguments) {
  return !arguments.has("--jobs") || arguments.text("--jobs") == "usual" ? nullptr
                                                                         : load_job_log(arguments.text("--jobs"));
}

std::vector<Neighbour> neighbours_from(const Arguments& arguments) {
  std::vector<Neighbour> neighbours;
  for (const std::string& text : arguments.all("--with")) {
    const auto [workload, allocation] = split_neighbour(text);
    const std::shared_ptr<const Workload> loaded = loaded_workload(arguments, workload);
    neighbours.push_back({loaded ? loaded : load_workload(workload), allocation});
  }
  return neighbours;
}

Buffers buffers_from(const Arguments& arguments) {
  if (!arguments.has("--buffers")) return Buffers::unstated;
  return arguments.choice("--buffers", {"host", "gpu"}) == 1 ? Buffers::gpu : Buffers::host;
}

namespace {

/// Makes the options' changes, and reads the machine that `name` gives, if it is given.
MachineConfig changed_by(const Arguments& arguments, MachineConfig machine, const std::string& name) {
  machine.use_model(static_cast<NetworkModel>(arguments.choice("--model", names_of(network_model_names))))
      .set_damage({arguments.text("--fail-links"), arguments.all("--slow-links"),
                   arguments.has("--seed") ? seed_from(arguments) : 1})
      .use_library(arguments.text("--mpi"));
  if (arguments.has(name)) machine.use_machine(arguments.text(name));
  for (const std::string& assignment : arguments.all("--set")) machine.assign(assignment);
  if (!arguments.text("--env-file").empty()) machine.read_job_script(arguments.text("--env-file"));
  for (const std::string& text : arguments.all("--env")) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) throw InputError("--env: '{}' is not NAME=VALUE", text);
    machine.set_variable(std::string(trim(text.substr(0, equals))), text.substr(equals + 1));
  }
  return machine;
}

/// All that `changed_by` reads. The seed only chooses damaged links, so that runs with many seeds can share a machine.
Arguments::Values changes_in(const Arguments& arguments) {
  Arguments::Values changes;
  for (const char* const option : {"--model", "--fail-links", "--slow-links", "--mpi", "--set", "--env"})
    changes[option] = arguments.all(option);
  if (arguments.has("--fail-links") || arguments.has("--slow-links")) changes["--seed"] = arguments.all("--seed");
  if (!arguments.text("--env-file").empty()) changes["--env-file"] = {read_bytes(arguments.text("--env-file"))};
  return changes;
}

}  // namespace

std::shared_ptr<LoadedMachine> loaded_machine(const Arguments& arguments, const std::string& text) {
  const auto found = arguments.caller().machines.find(text);
  return found == arguments.caller().machines.end() ? nullptr : found->second;
}

MachineConfig machine_from(const Arguments& arguments, const std::string& name) {
  const std::shared_ptr<LoadedMachine> loaded = loaded_machine(arguments, arguments.text(name));
  if (!loaded) return changed_by(arguments, MachineConfig(arguments.catalog().folder), name);
  return loaded->with(changes_in(arguments),
                      [&](const MachineConfig& plain) { return changed_by(arguments, plain, ""); });
}

Scenario scenario_from(const Arguments& arguments) {
  Scenario scenario{.machine = machine_from(arguments),
                    .layout = {arguments.has("--ppn") ? arguments.count("--ppn", 1) : 0, arguments.text("--placement"),
                               arguments.text("--allocation")},
                    .buffers = buffers_from(arguments),
                    .seed = seed_from(arguments),
                    .allow_incomplete = arguments.has("--allow-incomplete"),
                    .traffic_class = arguments.text("--traffic-class"),
                    .neighbour_class = arguments.text("--neighbour-class")};
  if (arguments.has("--background")) scenario.background = arguments.value("--background", parse_number);
  if (arguments.has("--compute-scale")) scenario.compute_scale = arguments.value("--compute-scale", parse_number);
  scenario.neighbours = neighbours_from(arguments);
  if (arguments.has("--jobs")) scenario.jobs = JobMix{job_log_from(arguments)};
  return scenario;
}

std::shared_ptr<const Workload> loaded_workload(const Arguments& arguments, const std::string& text) {
  const auto found = arguments.caller().workloads.find(text);
  return found == arguments.caller().workloads.end() ? nullptr : found->second;
}

std::shared_ptr<const Workload> workload_from(const Arguments& arguments, const std::string& text) {
  const std::string region = region_from(arguments);
  std::shared_ptr<const Workload> loaded = loaded_workload(arguments, text);
  if (loaded && !region.empty())
    throw InputError("{} is loaded already; choose a trace's region when you load it", text);
  if (loaded) return loaded;
  const std::shared_ptr<const Workload> plain = loaded_workload(arguments, text.substr(0, text.rfind(':')));
  if (plain && plain->source.text.empty())
    throw InputError("{}: a Program has no options to vary; make one for each size, or write a model file", text);
  return load_workload(text, region);
}

GivenScenario::GivenScenario(const Arguments& arguments, const std::string& text)
    : scenario(scenario_from(arguments)), resolved(scenario.machine.resolve()) {
  if (arguments.has("WORKLOAD") || !text.empty()) scenario.workload = workload_from(arguments, text);
  if (scenario.workload && lacks_its_ccl(*scenario.workload, scenario.machine))
    resolved = scenario.machine.use_library("nccl").resolve();
}

Execution execution_from(const Arguments& arguments) {
  Execution execution{.threads = arguments.has("--threads") ? arguments.count("--threads", 1) : usable_cores(),
                      .peers = arguments.peers(),
                      .warn = arguments.caller().warn};
  if (ProgressMeter* const meter = arguments.meter())
    execution.progress = [meter](Progress progress) { meter->note(progress); };
  return execution;
}

std::uint64_t seed_from(const Arguments& arguments) {
  return static_cast<std::uint64_t>(arguments.value("--seed", parse_integer));
}

}  // namespace fabrisim
