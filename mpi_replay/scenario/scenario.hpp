#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/placement/slots.hpp"
#include "mpi_replay/scenario/machine_config.hpp"
#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

class TemporaryFolder;
struct JobLog;

/// Where a job's ranks go.
struct JobLayout {
  /// 0 for the default: as recorded, or one for each GPU or core.
  std::uint32_t ranks_per_node = 0;
  /// How ranks fill the job's nodes: block, cyclic, folded, random, an order such as TEDCBA, or a map or rank order
  /// file. Empty for the library's own way.
  std::string placement{};
  /// Which nodes the job gets: first, random, spread, or a Slurm host list.
  std::string allocation = "first";
  /// With the placement `block`: if given, ranks fill the nodes in this order.
  std::vector<RankId> order{};
  /// If given, each rank's node and NIC, in place of all of the above.
  Placement slots{};
  /// In a scenario from a stored result: keeps the copy of the file that `placement` names.
  std::shared_ptr<const TemporaryFolder> stored_files{};
};

/// Another job on the machine. It repeats its workload for as long as the main job lasts.
struct Neighbour {
  std::shared_ptr<const Workload> workload;
  /// As `JobLayout::allocation`, among the nodes that are left.
  std::string allocation = "first";
  /// If given, each rank's node and NIC, in place of that.
  Placement slots{};
};

/// A log in the Standard Workload Format, or the output of `sacct -P`.
std::shared_ptr<const JobLog> load_job_log(const std::string& path);

/// A centre's other jobs, which fill the machine as its scheduler would. The scenario's seed chooses the moment.
struct JobMix {
  struct Entry {
    /// A generator or a model file takes each job's size. A trace is run in as many copies as fit.
    std::shared_ptr<const Workload> workload;
    /// Of the node-hours.
    double share = 1;
    std::uint32_t ranks_per_node = 1;
    double compute_scale = 1;
  };
  /// Null for the usual sizes, and empty for the usual workloads.
  std::shared_ptr<const JobLog> log{};
  std::vector<Entry> workloads{};
  /// They hold their nodes, but send nothing.
  bool is_quiet = false;
};

/// Where the main job's buffers are. `unstated` leaves that to the workload.
enum class Buffers : std::uint8_t { unstated, host, gpu };

/// All that decides a run's result. It owns its parts, and is cheap to copy: a study copies one and changes the copy.
struct Scenario {
  MachineConfig machine{};
  std::shared_ptr<const Workload> workload{};
  JobLayout layout{};
  Buffers buffers = Buffers::unstated;
  /// Of every random choice, but for that of damaged links, which has its own.
  std::uint64_t seed = 1;
  /// Multiplies compute times.
  double compute_scale = 1;
  /// Each stretch of computing is longer or shorter by up to this share, at random.
  double jitter = 0;
  /// Replays calls whose traffic a trace lacks as their recorded time, where a run would else be refused.
  bool allow_incomplete = false;

  std::vector<Neighbour> neighbours{};
  /// Uniform random traffic among the nodes that no job uses, as a share of their links.
  double background = 0;
  /// Up to so many copies of the main job fill the other nodes, scattered.
  std::uint32_t copies = 0;
  /// Of the main job, and of all other traffic. Empty for the machine's default.
  std::string traffic_class{};
  std::string neighbour_class{};
  /// A machine that gives each job a partition does so whatever the allocation, and nothing else runs in that.
  bool keeps_partitions = false;
  /// By rank, a further factor on its compute times.
  std::vector<double> rank_compute_scales{};
  /// With these, the allocation `first` is the scheduler's choice.
  std::optional<JobMix> jobs{};
};

}  // namespace fabrisim
