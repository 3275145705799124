#include "tools/cli/scenario_options.hpp"

#include <unistd.h>

#include <cstdio>

#include "sim/quantity.hpp"

namespace fabrisim {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

std::vector<Option> with_machine_options(std::vector<Option> own) {
  own.push_back(
      {"--set", "KEY=VALUE", "Override a key of the machine file; the value is YAML", Option::Kind::repeated});
  own.push_back({"--mpi", "LIBRARY", "A library profile, by name or file, in place of the machine's own"});
  return own;
}

std::vector<Option> with_simulation_options(std::vector<Option> own) {
  own.push_back({"--on", "MACHINE", "A preset or a machine file", Option::Kind::required});
  own = with_machine_options(std::move(own));
  own.push_back({"--seed", "N", "Seeds every random choice", Option::Kind::optional, "1"});
  own.push_back({"--threads", "N", "The most threads to use; a run uses one"});
  return own;
}

System system_from(const Arguments& arguments, const std::string& name) {
  System system =
      load_system({arguments.text(name), arguments.all("--set"), arguments.text("--mpi")}, arguments.catalog());
  for (const std::string& warning : system.warnings) warn(warning);
  return system;
}

std::uint64_t seed_from(const Arguments& arguments) {
  return static_cast<std::uint64_t>(arguments.value("--seed", parse_integer));
}

Session::Session(const Arguments& arguments) {
  if (arguments.has("--threads")) static_cast<void>(arguments.count("--threads", 1));
  if (isatty(STDERR_FILENO) != 0) execution_.progress = [this](Time simulated) { show_progress(simulated); };
}

Session::~Session() {
  if (shown_) static_cast<void>(std::fputs(clear_line, stderr));
}

void Session::show_progress(Time simulated) {
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds(250);
  shown_ = true;
  fmt::print(stderr, "{}simulated {} in {:.0f} s", clear_line, show(simulated),
             std::chrono::duration<double>(now - started_).count());
}

}  // namespace fabrisim
