#include "tools/cli/session.hpp"

#include "sim/parallel/thread_pool.hpp"
#include "tools/cli/progress_meter.hpp"

namespace fabrisim {

Session::Session(const Arguments& arguments) {
  execution_.threads = arguments.has("--threads") ? arguments.count("--threads", 1) : usable_cores();
  execution_.peers = arguments.peers();
  execution_.observe = [this](const Scenario& scenario, const Result& result) {
    idle_.observe(scenario, result);
    approximations_.insert(result.approximations.begin(), result.approximations.end());
  };
  if (ProgressMeter* const meter = arguments.meter())
    execution_.progress = [meter](Progress progress) { meter->note(progress); };
}

void Session::warn_of_idle_variables(const System& system) const {
  for (const std::string& warning : idle_.warnings(system)) warn(warning);
}

}  // namespace fabrisim
