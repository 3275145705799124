#pragma once

#include "models/node/storage.hpp"
#include "mpi_replay/scenario/catalog.hpp"
#include "mpi_replay/scenario/machine_config.hpp"
#include "mpi_replay/scenario/scenario.hpp"
#include "protocols/mpi/environment/job_script.hpp"
#include "protocols/mpi/library.hpp"

namespace fabrisim {

/// What a MachineConfig holds.
struct SystemSources {
  Catalog catalog;
  std::string machine{};
  std::shared_ptr<const Settings> machine_file{};
  /// Empty for the machine's own.
  std::string library{};
  /// Applied in order.
  std::vector<Settings::Values> overrides{};
  JobScript job_script{};
  /// Where the job starts: the script's folder.
  std::filesystem::path job_folder{};
  /// These win over the job script's.
  std::vector<Assignment> variables{};
  Damage damage{};
  NetworkModel model = NetworkModel::hybrid;
};

/// A machine with its MPI library, checked and ready to be simulated.
struct System {
  Machine machine;
  Library library;
  /// Every value, with where it came from.
  Settings settings;
  std::vector<UsedVariable> variables{};
  /// All that the library has.
  std::vector<Variable> known_variables{};
  std::vector<Constraint> constraints{};
  VariableSizes variable_sizes{};
  /// Where the library looks for a file of ranks.
  std::filesystem::path job_folder{};
  /// What it was resolved from.
  MachineConfig config{};
  StorageSpec storage{};
};

/// Whether a job's buffers are on GPUs: as its scenario says, or because its library knows no others.
bool has_gpu_buffers(const Scenario& scenario, const System& system);

/// The values of a preset or a file, over those of the files that it extends.
Settings read_machine_file(const std::string& name, const Catalog& catalog);

System build_system(const SystemSources& sources);

}  // namespace fabrisim
