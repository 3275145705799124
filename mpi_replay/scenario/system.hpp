#pragma once

#include "models/machine/damage.hpp"
#include "mpi_replay/scenario/catalog.hpp"
#include "protocols/mpi/environment/variables.hpp"
#include "protocols/mpi/library.hpp"

namespace fabrisim {

/// What the user said about the machine and its MPI library.
struct SystemChoice {
  std::string machine;
  /// `KEY=VALUE`, applied in order.
  std::vector<std::string> assignments{};
  /// Empty for the machine's own.
  std::string library{};
  Damage damage{};
  /// `NAME=VALUE`; these win over the job script's.
  std::vector<std::string> environment{};
  std::string job_script{};
  NetworkModel model = NetworkModel::packet;
  /// A sweep's own `KEY=VALUE`, which win over `assignments`.
  std::vector<std::string> varied{};
};

/// A machine with its MPI library.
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
};

System load_system(const SystemChoice& choice, const Catalog& catalog);

}  // namespace fabrisim
