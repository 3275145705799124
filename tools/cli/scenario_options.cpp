#include "tools/cli/scenario_options.hpp"

#include <unistd.h>

#include <cstdio>

#include "models/network/network.hpp"
#include "sim/quantity.hpp"

namespace fabrisim {
namespace {

constexpr const char* clear_line = "\r\033[K";

SystemChoice system_choice(const Arguments& arguments, const std::string& name) {
  return {arguments.text(name),
          arguments.all("--set"),
          arguments.text("--mpi"),
          {arguments.text("--fail-links"), arguments.all("--slow-links"),
           arguments.has("--seed") ? seed_from(arguments) : 1},
          arguments.all("--env"),
          arguments.text("--env-file"),
          static_cast<NetworkModel>(arguments.choice("--model", {"packet", "flow", "analytic"}))};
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
                 {"--ppn", "N", "Ranks a node; by default as recorded, at most node.cores"},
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

void print_warnings(const Setup& setup) {
  for (const std::string& warning : setup.warnings()) warn(warning);
  for (const std::string& sentence : left_out_by_model(setup.system().machine)) warn(sentence);
}

System system_from(const Arguments& arguments, const std::string& name) {
  System system = load_system(system_choice(arguments, name), arguments.catalog());
  for (const std::string& warning : system.settings.warnings()) warn(warning);
  for (const std::string& sentence : left_out_by_model(system.machine)) warn(sentence);
  if (const auto placement = system.settings.values().find("mpi.placement");
      placement != system.settings.values().end() && name == "--on") {
    warn(placement->second.place + " has no effect, because this command places its own traffic");
  }
  return system;
}

std::uint64_t seed_from(const Arguments& arguments) {
  return static_cast<std::uint64_t>(arguments.value("--seed", parse_integer));
}

Session::Session(const Arguments& arguments) {
  execution_.threads = arguments.has("--threads") ? arguments.count("--threads", 1) : usable_cores();
  execution_.peers = arguments.peers();
  execution_.observe = [this](const Scenario& scenario, const Result& result) {
    idle_.observe(scenario, result);
    approximations_.insert(result.approximations.begin(), result.approximations.end());
  };
  if (isatty(STDERR_FILENO) != 0) execution_.progress = [this](Progress progress) { show_progress(progress); };
}

Session::~Session() {
  if (shown_) static_cast<void>(std::fputs(clear_line, stderr));
}

void Session::warn_of_idle_variables(const System& system) const {
  for (const std::string& warning : idle_.warnings(system)) warn(warning);
}

void Session::show_progress(Progress progress) {
  const Clock::time_point now = Clock::now();
  const Progress before = std::exchange(latest_, progress);
  if (progress.simulated < before.simulated || progress.runs < before.runs)
    started_ = now;  // another run or round has begun
  if (now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds(250);
  shown_ = true;
  const double spent_s = std::chrono::duration<double>(now - started_).count();
  fmt::print(
      stderr, "{}simulated {} in {:.0f} s{}", clear_line,
      progress.runs > 0 ? counted(static_cast<std::int64_t>(progress.runs), "run") : show(progress.simulated), spent_s,
      progress.share > 0.01 ? fmt::format("; about {:.0f} s left", spent_s / std::min(progress.share, 1.0) - spent_s)
                            : "");
}

}  // namespace fabrisim
