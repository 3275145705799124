#pragma once

#include <chrono>

#include "mpi_replay/idle_variables.hpp"
#include "mpi_replay/setup.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {

/// `--set`, `--mpi` and the library's variables, after `own`.
std::vector<Option> with_machine_options(std::vector<Option> own);
/// Those, `--on`, damage, `--seed` and `--threads`.
std::vector<Option> with_simulation_options(std::vector<Option> own);

/// Those, and the options that place a job and surround it.
std::vector<Option> with_job_options(std::vector<Option> own);

ScenarioChoice scenario_from(const Arguments& arguments);
Option threads_option();
Option buffers_option();
Buffers buffers_from(const Arguments& arguments);
void print_warnings(const Setup& setup);
/// Loads the machine that the option `name` gives, and prints its warnings.
System system_from(const Arguments& arguments, const std::string& name = "--on");
std::uint64_t seed_from(const Arguments& arguments);

/// Runs simulations as the options ask. Once they have taken a second, it shows how far they are on a terminal.
class Session : public Pinned {
 public:
  explicit Session(const Arguments& arguments);
  Session(const Session&) = delete;
  Session(Session&&) = delete;
  Session& operator=(const Session&) = delete;
  Session& operator=(Session&&) = delete;
  ~Session() override;

  [[nodiscard]] const Execution& execution() const { return execution_; }
  /// Call it after the last run.
  void warn_of_idle_variables(const System& system) const;
  /// Of all runs so far.
  [[nodiscard]] std::vector<std::string> approximations() const {
    return {approximations_.begin(), approximations_.end()};
  }

 private:
  using Clock = std::chrono::steady_clock;
  void show_progress(Progress progress);

  Execution execution_;
  IdleVariables idle_;
  std::set<std::string> approximations_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_update_ = started_ + std::chrono::seconds(1);
  Progress latest_;
  bool shown_ = false;
};

}  // namespace fabrisim
