#pragma once

#include "mpi_replay/scenario/execution.hpp"
#include "mpi_replay/scenario/result.hpp"

namespace fabrisim {

/// What every study's result starts with.
struct StudyResult {
  /// What was studied. It has no workload if the study brings its own, and no machine if it has several.
  Scenario scenario{};
  /// That machine, resolved, for the views; null if there is none.
  std::shared_ptr<const System> system{};
  /// In what the runs differed from the real thing, as sentences.
  std::vector<std::string> approximations{};
};

/// One of a study's runs, in short. A run that deadlocks, or whose settings are refused, does not end the study.
struct TrialResult {
  enum class Status : std::uint8_t { done, deadlock, failed };

  Status status = Status::done;
  /// Unless it is done: the error.
  std::string why;
  std::string machine;
  Time time;
  /// Of the worst rank.
  Bytes unexpected;
  std::uint32_t ranks = 0;
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  /// The critical path, by Cause.
  std::array<Time, cause_names.size()> causes{};
  /// Of the job, that ran beside it.
  std::uint32_t copies = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> approximations;
  /// Warnings of the library's variables that had no effect on this run.
  std::vector<std::string> idle_variables{};
  std::int64_t messages = 0;
  std::int64_t messages_between_nodes = 0;
  std::uint64_t digest = 0;
  /// Between these the real machine's time should lie. Both are `time` if the run states no range.
  Time least_real{};
  Time most_real{};

  [[nodiscard]] bool is_done() const { return status == Status::done; }
  /// The share of the critical path that is computing.
  [[nodiscard]] double computing() const {
    return time.zero() ? 0 : causes[static_cast<std::size_t>(Cause::compute)].real() / time.real();
  }
  [[nodiscard]] std::string_view status_name() const;
  /// Throws what the run threw.
  const TrialResult& required() const;  // NOLINT(modernize-use-nodiscard): the check alone is of use
  void fields(auto& pass) {
    pass(status, why, machine, time, unexpected, ranks, nodes, ranks_per_node, causes, copies, warnings, approximations,
         idle_variables, messages, messages_between_nodes, digest, least_real, most_real);
  }
};

}  // namespace fabrisim
