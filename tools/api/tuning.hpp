#pragma once

#include "protocols/tuning/tuning_file.hpp"
#include "tools/api/study.hpp"

/// Searches for better settings of a job.
namespace fabrisim {

/// A library's variable that moves a threshold or, where it has none, the key itself.
struct Knob {
  std::string name;
  bool is_variable = true;
  /// False for NCCL's, which are counts or words, and have no `limit`.
  bool is_size = true;
};

struct ThresholdPoint {
  Knob knob;
  std::int64_t value = 0;
  /// The largest message that is then below the threshold.
  Bytes limit;
  TrialResult result{};
  /// What became of it: "default", "chosen", "over the memory limit", "not robust", or nothing.
  std::string remark{};
  /// The variables that must be raised for the library to take the value.
  std::map<std::string, std::int64_t> companions{};
  /// What a rank's buffers then take, beyond those of the baseline.
  Bytes more_buffers{};
  /// The value, where it is no number: a list of protocols, or "unset".
  std::string word{};

  [[nodiscard]] std::string text() const { return word.empty() ? std::to_string(value) : word; }
};

struct ThresholdAdvice : StudyResult {
  TrialResult baseline;
  TrialResult best;
  /// Each knob's points are run with those chosen before it.
  std::vector<ThresholdPoint> points;
  std::vector<ThresholdPoint> chosen;
  /// For one rank's unexpected data and larger buffers together.
  Bytes memory_limit;
  /// Of the best.
  Bytes more_buffers;
  /// False if NCCL sent everything. MPI's thresholds and the memory limit then play no part.
  bool uses_mpi = true;
};

/// Searches the library's protocol thresholds. A value is chosen only if its gain survives jitter in the compute times,
/// and another allocation. The memory limit is by default a rank's share of a tenth of its node's memory.
/// NCCL's knobs are its protocols, its channels, and under ECMP the flows between a pair.
ThresholdAdvice tune_thresholds(const Scenario& scenario, std::optional<Bytes> memory_limit = {},
                                const Execution& execution = {});

struct CollectivesPlan {
  /// Empty for all of the workload's or, without one, for the common ones.
  std::vector<Collective> collectives{};
  /// Only without a workload; empty for the usual ones.
  std::vector<std::uint32_t> nodes{};
  std::vector<Bytes> sizes{};
  /// `open_mpi_tuning()`, `mpich_tuning()` or `nccl_tuning()`, to get that library's file of rules. Only what the file
  /// can safely name is then tried, and the times are those with the file loaded. For NCCL that is always so.
  std::optional<TuningFormat> format{};
  /// Where the caller will keep that file, for the variable that names it. Nothing is written there.
  std::filesystem::path file{};
};

/// A collective to be tuned, and where in a job it is called.
struct CollectivePoint {
  /// Its kind, rank count, size and operator.
  CollectiveCall call;
  /// It stands for the sizes from here up to the call's.
  Bytes least;
  std::uint32_t job_ranks = 0;
  /// No rank is in two of them, and all call at once. None for the world.
  std::vector<Communicator> communicators{};
  std::uint32_t nodes = 0;
  /// In a workload: how often it is made, on all communicators together.
  std::int64_t calls = 0;
};

struct PointAdvice {
  /// The library's own choice, and its time.
  std::string own;
  Time baseline;
  /// The same with the advice in place.
  std::string algorithm;
  Time time;
  /// The algorithm that a rule gives it, or its nodes' leaders; empty for none.
  std::string rule{};
  void fields(auto& pass) { pass(own, baseline, algorithm, time, rule); }
};

struct CollectiveAdvice : StudyResult {
  /// What was tuned, by kind, rank count and size, and the advice for each.
  std::vector<CollectivePoint> calls{};
  std::vector<PointAdvice> points{};
  /// If not 0: calls that move more than this in all, or whose buffer in NCCL is larger, were left out of the
  /// usual sizes.
  Bytes left_out_above{};
  /// The text of the file, if the plan has a format.
  std::optional<std::string> file{};
  /// The variables that make a job load the file, by name. None for a file of NCCL's without a row.
  std::vector<std::pair<std::string, std::string>> environment{};
  /// Those that the file relies on.
  std::vector<Promise> promises{};
  bool sets_han_aside = false;
  /// Of the workload: with the library's own choices, and with the file.
  TrialResult baseline{};
  TrialResult tuned{};
};

/// Finds the quickest algorithm for each of the workload's collectives or, if the scenario has none, over a grid. A
/// rule is written only where it gains, and only for the rank counts and sizes that were tried.
CollectiveAdvice tune_collectives(const Scenario& scenario, const CollectivesPlan& plan = {},
                                  const Execution& execution = {});

struct PlacementPlan {
  /// Where the caller will keep the best order, for the launcher's lines; empty for no file. Nothing is written there.
  std::filesystem::path file{};
  RankFile format = RankFile::mpich;
};

struct PlacementCandidate {
  std::string name;
  /// In which ranks fill the job's nodes.
  std::vector<RankId> order;
  TrialResult result{};
};

struct AllocationTime {
  std::string policy;
  /// Over several seeds, for `random`.
  Time mean;
  Time worst;
};

struct PlacementAdvice : StudyResult {
  PlacementPlan plan{};
  Time baseline{};
  /// Quickest first; of equals, the simpler.
  std::vector<PlacementCandidate> candidates{};
  /// The nodes that the orders fill.
  std::vector<NodeId> nodes{};
  std::uint32_t ranks_per_node = 0;
  /// With the best order, quickest first.
  std::vector<AllocationTime> allocations{};
  /// The text of the plan's file, if `has_order`.
  std::optional<std::string> file{};

  /// Whether some order is as quick as the baseline, which may use other nodes, or not fill them in turn.
  [[nodiscard]] bool has_order() const {
    return candidates.front().result.is_done() && candidates.front().result.time <= baseline;
  }
};

/// Finds a better order of ranks for the workload's traffic.
PlacementAdvice tune_placement(const Scenario& scenario, const PlacementPlan& plan = {},
                               const Execution& execution = {});

}  // namespace fabrisim
