#pragma once

#include <span>

#include "mpi_replay/scaling/census.hpp"
#include "mpi_replay/scaling/laws.hpp"

namespace fabrisim::scaling {

/// A model file in the making, with what the user should hear of it.
struct ModelText {
  /// By rank count, so the last is the largest.
  std::span<const Census> recordings;
  /// What to assume where there is only one.
  bool is_strong = true;

  /// Lines of the file's sections.
  std::vector<std::string> parameters{};
  std::vector<std::string> steps{};
  /// By role.
  std::map<std::uint32_t, std::vector<std::string>> communicators{};

  std::vector<std::string> assumptions{};
  /// By the end of a sentence that says why: the bytes that fit no pattern, and their callers.
  struct Unexplained {
    double bytes = 0;
    std::set<std::string> callers;
  };
  std::map<std::string, Unexplained> unexplained{};

  [[nodiscard]] const Census& largest() const { return recordings.back(); }
  [[nodiscard]] bool has_roles() const { return largest().job->roles.size() > 1; }
  /// The variable for the ranks of a role, which is also its name.
  [[nodiscard]] std::string ranks_of(std::uint32_t role) const;
  /// A letter for each axis of its grid.
  [[nodiscard]] std::string axes_of(std::uint32_t role) const;
  /// From each recording, or each of the `chosen` in their order, for which `value_in` has something.
  [[nodiscard]] Series series(std::uint32_t role, const std::function<std::optional<double>(const Census&)>& value_in,
                              std::span<const Census* const> chosen = {}) const;
  /// A formula that is exactly a whole number of each recording, such as the length of a row; nothing if none is.
  [[nodiscard]] static std::optional<std::string> exact_formula(const Series& series);
  void assume(const std::string& sentence);
};

/// Text as one value between YAML's braces.
std::string quoted(const std::string& text);

}  // namespace fabrisim::scaling
