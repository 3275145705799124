#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "mpi_replay/scenario/execution.hpp"

namespace fabrisim {

/// `step` counts the runs or rounds of a command that cannot know how many it will need; 0 is before the first.
std::string progress_text(Progress progress, int step, std::chrono::duration<double> spent);

/// Says on standard error how far a command is, also while nothing reports: in place on a terminal, after a second, and
/// otherwise in a line every five seconds.
class ProgressMeter {
 public:
  ProgressMeter() : ticker_([this](const std::stop_token& stop) { tick(stop); }) {}

  void note(Progress progress);
  /// Says it with the next progress, so a command that ends before that stays quiet.
  void tell_if_slow(std::string news);

 private:
  using Clock = std::chrono::steady_clock;
  void tick(const std::stop_token& stop);

  std::mutex mutex_;
  Progress latest_;
  std::string news_;
  int step_ = 0;
  Clock::time_point step_started_ = Clock::now();
  std::jthread ticker_;
};

}  // namespace fabrisim
