#pragma once

#include "mpi_replay/scenario/setup.hpp"
#include "tools/studies/hand_out.hpp"

namespace fabrisim {

struct Trial {
  ScenarioChoice choice;
  const Workload* workload;
};

struct TrialResult {
  enum class Status : std::uint8_t { done, deadlock, failed };

  Status status = Status::done;
  /// Unless it is done: the error.
  std::string why;
  std::string machine;
  Time time;
  /// Of the worst rank.
  Bytes unexpected;
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  /// The share of the critical path that is computing.
  double computing = 0;
  /// Of the job, that ran beside it.
  std::uint32_t copies = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> approximations;
  /// Warnings of the library's variables that had no effect on this run.
  std::vector<std::string> idle_variables{};
  std::int64_t messages = 0;
  std::int64_t messages_between_nodes = 0;
  std::uint64_t digest = 0;

  [[nodiscard]] bool is_done() const { return status == Status::done; }
  [[nodiscard]] std::string_view status_name() const;
  /// Throws what the run threw.
  const TrialResult& required() const;  // NOLINT(modernize-use-nodiscard): the check alone is of use
  void fields(auto& pass) {
    pass(status, why, machine, time, unexpected, nodes, ranks_per_node, computing, copies, warnings, approximations,
         idle_variables, messages, messages_between_nodes, digest);
  }
};

/// What studies run their trials with. A trial that deadlocks, or whose settings are refused, is a result too.
struct TrialRunner {
  const Catalog& catalog;
  const Execution& execution;

  /// May fill in a result that it has, and returns whether it did.
  using Memory = std::function<bool(const Setup&, const Scenario&, TrialResult&)>;

  [[nodiscard]] TrialResult run(const Trial& trial, const Memory& is_known = {}) const;
  [[nodiscard]] std::vector<TrialResult> run(const std::vector<Trial>& trials) const;
  /// How many runs like this one fit in memory.
  [[nodiscard]] std::size_t room_for(const Trial& trial) const;
};

}  // namespace fabrisim
