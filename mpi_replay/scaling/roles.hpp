#pragma once

#include <span>
#include "mpi_replay/scaling/recorded_job.hpp"

namespace fabrisim::scaling {

/// Groups the ranks by the calls that they make, the most numerous role first. With a `reference`, the roles are put in
/// the order of its own; returns false if they are not the same ones.
bool assign_roles(RecordedJob& job, const RecordedJob* reference = nullptr);

/// Which ranks have a role, in a model file's words.
struct RoleRule {
  /// A parameter's name and value. The formula uses it.
  std::string parameter;
  std::string value;
  std::string formula;
  /// It gives exactly the recorded ranks in the largest recording.
  bool is_exact = false;
};

/// For a role other than the first. `jobs` end with the largest.
RoleRule rule_for_role(std::span<const RecordedJob> jobs, std::uint32_t role, const std::string& name);

}  // namespace fabrisim::scaling
