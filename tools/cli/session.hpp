#pragma once

#include <chrono>
#include <set>

#include "mpi_replay/idle_variables.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {

std::string progress_text(Progress progress, std::chrono::duration<double> spent);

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
