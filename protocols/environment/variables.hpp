#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/settings.hpp"

namespace fabrisim {

/// An environment variable as the user set it.
struct Assignment {
  std::string name;
  std::string value;
  /// "--env", or a job script's line.
  std::string place;
  /// Why a script's value cannot be known without running it; empty if it can.
  std::string doubt{};
  /// From a script, which sets many things that are none of our business.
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
  /// For sizes: added to the number, the least and the most (0 for any) that it is taken as, and what it is when not
  /// set.
  std::int64_t offset = 0;
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t usual = 0;
  /// A variable whose number is added to this one's.
  std::string plus;
  /// A variable that wins if both are set.
  std::string yields_to;
  /// What a run must have for it to matter.
  std::vector<std::string> needs;
};

/// A variable that took hold.
struct UsedVariable {
  std::string name;
  std::string place;
  std::vector<std::string> keys;
  std::vector<std::string> needs;
};

/// A profile's `variables` section.
class Variables {
 public:
  /// Takes that section, and `families`, out of the profile.
  explicit Variables(Settings& profile);

  [[nodiscard]] const std::map<std::string, Variable>& all() const { return variables_; }
  [[nodiscard]] bool reads(const std::string& spelling) const { return names_.contains(spelling); }

  /// Sets the keys that the assignments stand for, and warns of those that it cannot use.
  std::vector<UsedVariable> apply(const std::vector<Assignment>& assignments, Settings& settings) const;

 private:
  [[nodiscard]] std::map<std::string, Assignment> sift(const std::vector<Assignment>& assignments,
                                                       Settings& settings) const;

  std::vector<std::string> families_;
  std::map<std::string, Variable> variables_;
  /// By each spelling.
  std::map<std::string, std::string> names_;
};

}  // namespace fabrisim
