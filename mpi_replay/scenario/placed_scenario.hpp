#pragma once

#include "mpi_replay/scenario/job.hpp"
#include "mpi_replay/scenario/scenario.hpp"
#include "mpi_replay/scenario/system.hpp"

namespace fabrisim {

struct PlacedNeighbour {
  std::shared_ptr<const Workload> workload;
  Placement placement;
  double compute_scale = 1;
  bool buffers_on_gpu = false;
  /// If it stands for the jobs of a JobMix: the name and the ranks of each, in order.
  std::vector<std::pair<std::string, std::uint32_t>> jobs{};
};

/// What else runs on the machine, for as long as the main job lasts.
struct OtherTraffic {
  std::vector<PlacedNeighbour> neighbours;
  /// Uniform random traffic among these nodes, as a share of their links.
  std::vector<NodeId> background_nodes;
  double background_load = 0;
  /// The main job's traffic class and the others', if they differ.
  std::optional<std::array<TrafficClass, 2>> classes;
  /// The nodes of a JobMix's jobs, with those that send nothing, and sentences on what the mix lacks.
  std::uint32_t mix_nodes = 0;
  std::vector<std::string> remarks{};

  [[nodiscard]] bool any() const { return !neighbours.empty() || background_load > 0; }
};

/// A scenario with its machine resolved, and with every rank of every job on a node. This is what is simulated.
struct PlacedScenario {
  Scenario scenario;
  /// A machine that gives each job a partition is cut down to this job's.
  std::shared_ptr<const System> system;
  Job job;
  OtherTraffic others{};

  [[nodiscard]] const Machine& machine() const { return system->machine; }
  [[nodiscard]] const Library& library() const { return system->library; }
  [[nodiscard]] const Workload& workload() const { return *scenario.workload; }
  [[nodiscard]] const Placement& placement() const { return job.placement; }
  [[nodiscard]] bool uses_storage() const;
};

/// Throws InputError if the scenario is not valid, or its jobs do not fit the machine.
PlacedScenario place(const Scenario& scenario);

/// The scenario's placement or, if it has none, the library's: a policy, or the path of a file.
std::string placement_of(const Scenario& scenario, const System& system);

/// The scenario's settings that have no effect, as sentences.
std::vector<std::string> unused_settings(const Scenario& scenario, const System& system);

}  // namespace fabrisim
