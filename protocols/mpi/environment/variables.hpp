#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocols/mpi/environment/constraints.hpp"

namespace fabrisim {

/// An environment variable as the user set it.
struct Assignment {
  std::string name;
  std::string value;
  /// "--env", or a job script's line.
  std::string place;
  /// Why a script's value cannot be known without running it; empty if it can.
  std::string doubt{};
  /// From a job script, which also sets many variables that have nothing to do with MPI.
  bool from_script = false;
};

/// How a profile reads one variable of its real library.
struct Variable {
  /// The first of `spellings`.
  std::string name;
  /// Each name that the library reads it by. Of several that are set, the first wins.
  std::vector<std::string> spellings;
  std::string syntax;
  std::vector<std::string> keys;
  /// For `choice` and flags: each `WORD=VALUE`.
  std::vector<std::string> values;
  /// For sizes: the keys get the number times `times`, plus `offset`.
  std::int64_t times = 1;
  std::int64_t offset = 0;
  /// The library moves the number into this range. A `most` of 0 is no bound, here and below.
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t fails_below = 0;
  /// The largest number that is known to work, and so the largest that is advised.
  std::int64_t safe_up_to = 0;
  /// The number when it is not set: `usual`, else the default of the variable `usual_as`, else what its key has.
  std::int64_t usual = 0;
  std::string usual_as;
  /// A rank holds so many buffers of this size, and so many more for each other rank of its node.
  std::int64_t buffers = 0;
  std::int64_t buffers_per_peer = 0;
  /// A variable whose number is added to this one's.
  std::string plus;
  /// A variable that wins if both are set.
  std::string yields_to;
  /// What a run must have for it to matter.
  std::vector<std::string> needs;
};

/// A variable that had an effect on the settings.
struct UsedVariable {
  std::string name;
  std::string place;
  std::vector<std::string> keys;
  std::vector<std::string> needs;
};

/// The outcome of applying a job's variables.
struct Environment {
  std::vector<UsedVariable> used;
  /// Of every variable that is a size, set or not, as the library takes it. One with no known default may be missing.
  VariableSizes sizes;
};

/// The environment variables that a real library reads, and the rules that tie them together: a profile's `variables`
/// and `constraints` sections. It translates a user's variables into keys of the `mpi` section.
class Variables {
 public:
  /// Takes those sections out of the profile.
  explicit Variables(Settings& profile);

  [[nodiscard]] const std::map<std::string, Variable>& all() const { return variables_; }
  [[nodiscard]] const std::vector<Constraint>& constraints() const { return constraints_; }
  [[nodiscard]] bool reads(const std::string& spelling) const { return names_.contains(spelling); }

  /// Sets the keys that the assignments stand for, and warns of those that it cannot use. Throws InputError where the
  /// real library would not start.
  Environment apply(const std::vector<Assignment>& assignments, Settings& settings) const;

 private:
  /// By the variable's name.
  using Given = std::map<std::string, Assignment>;

  [[nodiscard]] Given known_among(const std::vector<Assignment>& assignments, Settings& settings) const;
  [[nodiscard]] VariableSizes default_sizes(const Settings& settings) const;
  /// Adds to `given` the variables that have an effect though they were not set.
  VariableSizes settle_sizes(Given& given, Settings& settings) const;

  std::vector<std::string> families_;
  std::map<std::string, Variable> variables_;
  /// By each spelling.
  std::map<std::string, std::string> names_;
  std::vector<Constraint> constraints_;
};

}  // namespace fabrisim
