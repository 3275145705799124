#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "protocols/message_trace.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

class Engine;
class ProcessGroup;
struct EngineShape;
struct Result;

struct Progress {
  Time simulated;
  /// An estimate of the share of the run that is done; 0 if there is none.
  double share = 0;
  /// In a study: the runs that are done, which `share` is then of.
  std::size_t runs = 0;
};

/// To standard error.
void print_warning(const std::string& text);

/// How a run is carried out, and how much it notes; none of this changes what happens in it. But `run` gives a run
/// that traces ranks or a message the packet model in place of the hybrid one, which would leave calls and packets out.
struct Execution {
  /// Makes the engine of a run that has one partition; by default the window engine.
  std::function<std::unique_ptr<Engine>(EngineShape)> engine{};
  /// The most that a run, or all the runs of a study together, may use.
  std::uint32_t threads = 1;
  /// If set, each of these processes runs one partition.
  ProcessGroup* peers = nullptr;
  /// Threads gain nothing on fewer busy nodes each.
  std::uint32_t least_nodes_a_thread = 128;
  /// Keeps what a stored result holds: traffic by pair, queues by link, a timeline, and a path's contributors.
  bool detailed = false;
  /// Keeps the time by call and site, and the waiting in it, as `Result::calls`.
  bool profiles_calls = false;
  /// The first so many ranks keep the time of each of their calls.
  std::uint32_t traced_ranks = 0;
  /// Its steps are kept in `Result::message_trace`. The run then takes one thread.
  std::optional<MessageName> traced_message{};
  /// Called now and then, and within a run at most once in `progress_interval`.
  std::function<void(Progress)> progress{};
  /// Called after each run that finishes.
  std::function<void(const Result&)> observe{};
  /// Told of each setting that has no effect, and of whatever else a user should hear beside the result.
  std::function<void(const std::string&)> warn = print_warning;
  std::chrono::milliseconds progress_interval{500};

  /// The same on one thread of this process.
  [[nodiscard]] Execution alone() const;
};

}  // namespace fabrisim
