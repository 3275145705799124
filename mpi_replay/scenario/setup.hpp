#pragma once

#include "mpi_replay/scenario/job.hpp"
#include "mpi_replay/scenario/simulate.hpp"
#include "mpi_replay/workloads/load.hpp"

namespace fabrisim {

/// All that the user said about a run, but for its workload.
struct ScenarioChoice {
  SystemChoice system;
  JobChoice job{};
  /// Each is `WORKLOAD` or `WORKLOAD@HOSTS`.
  std::vector<std::string> neighbours{};
  double background = 0;
  /// Empty for the machine's default.
  std::string traffic_class{};
  std::string neighbour_class{};
  double compute_scale = 1;
  bool allow_incomplete = false;
  Buffers buffers = Buffers::unstated;
  double jitter = 0;
  /// Up to so many copies of the job fill the other nodes, scattered.
  std::uint32_t copies = 0;
  /// A machine that gives each job a partition does so whatever the allocation, and nothing else runs in that.
  bool keeps_partitions = false;
};

/// Turns choices into a scenario, and owns what that refers to.
class Setup : public Pinned {
 public:
  /// Loads the machine at once, so that its faults show before a long trace is read.
  Setup(ScenarioChoice choice, const Catalog& catalog);

  /// Places the workload and its neighbours. A machine that gives each job a partition is cut down to this job's.
  /// The scenario is valid until the next call.
  Scenario arrange(const Workload& workload);

  /// The main job's traffic class and the others', if they differ.
  [[nodiscard]] std::optional<std::array<TrafficClass, 2>> traffic_classes() const;

  [[nodiscard]] const ScenarioChoice& choice() const { return choice_; }
  [[nodiscard]] const System& system() const { return partition_ ? *partition_ : whole_; }
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] const Job& job() const { return job_; }

 private:
  struct Other {
    std::unique_ptr<Workload> workload;
    std::string hosts;
  };

  void choose_placement();
  void fit_partition(const WorkloadInfo& workload);
  [[nodiscard]] Surroundings surround() const;
  void add_copies(const Workload& workload, Surroundings& around);

  ScenarioChoice choice_;
  const Catalog& catalog_;
  System whole_;
  std::optional<System> partition_;
  std::vector<Other> others_;
  std::unique_ptr<Workload> copies_;
  Job job_;
  std::string overruled_;
};

}  // namespace fabrisim
