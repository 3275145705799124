#include "tools/cli/session.hpp"

#include <unistd.h>

#include <cstdio>

#include "sim/crew.hpp"
#include "sim/quantity.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

std::string progress_text(Progress progress, std::chrono::duration<double> spent) {
  const double spent_s = spent.count();
  return fmt::format(
      "simulated {} in {:.0f} s{}",
      progress.runs > 0 ? counted(static_cast<std::int64_t>(progress.runs), "run") : show(progress.simulated), spent_s,
      progress.share > 0.01 ? fmt::format("; about {:.0f} s left", spent_s / std::min(progress.share, 1.0) - spent_s)
                            : "");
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
  fmt::print(stderr, "{}{}", clear_line, progress_text(progress, now - started_));
}

}  // namespace fabrisim
