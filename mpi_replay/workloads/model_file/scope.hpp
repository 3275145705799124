#pragma once

#include <span>

#include "mpi_replay/workloads/model_file/formulas.hpp"
#include "mpi_replay/workloads/model_file/model.hpp"
#include "sim/settings/settings_yaml.hpp"

namespace fabrisim::model_file {

[[noreturn]] void refuse(const YamlTree& item, std::string_view cause);
const std::string& text_of(const YamlTree& item);
/// A list's items, or one value as a list of one.
std::span<const YamlTree> items_of(const YamlTree& item);
const std::vector<YamlTree>& entries_of(const YamlTree& section);

/// The keys of one section. Asking for a key declares it, as in Settings.
class Keys {
 public:
  explicit Keys(const YamlTree& section) : section_(section), entries_(entries_of(section)) {}

  /// Null if it is not given.
  const YamlTree* find(const std::string& key);
  const YamlTree& require(const std::string& key);
  void refuse_others() const;

 private:
  const YamlTree& section_;
  const std::vector<YamlTree>& entries_;
  std::vector<std::string> declared_;
};

/// What a formula's value is for.
struct Wanted {
  double least = 0;
  double most = 0;
  bool is_time = false;
  bool is_whole = false;
  /// It is rounded to bytes, but never down to none.
  bool is_size = false;
};

inline constexpr Wanted a_time{0, to_seconds(time_limit), true};
inline constexpr Wanted a_size{.most = size_limit.real(), .is_size = true};
inline constexpr Wanted any_number{-1e18, 1e18};

/// Evaluates a file's formulas for the ranks of a job. Errors name the line.
class Scope {
 public:
  explicit Scope(std::uint32_t ranks);

  Formulas& formulas() { return formulas_; }
  /// Defines its coordinates and lengths. The group must outlive this.
  void add_grid(const Group& group);

  /// Of a formula that may not depend on the rank.
  double constant(const YamlTree& item, Wanted wanted);
  /// It is 0 outside the group, unless it is the same for all.
  ByRank by_rank(const YamlTree& item, const Group& group, Wanted wanted);
  /// Counts a table that is kept, and refuses it past the limit.
  void keep(const YamlTree& item, std::size_t values);

 private:
  struct Coordinate {
    double* variable;
    const Group* group;
    std::size_t axis;
  };

  void turn_to(RankId rank, const Group& group);

  std::uint32_t ranks_;
  Formulas formulas_;
  double& rank_;
  double& position_;
  std::vector<Coordinate> coordinates_;
  std::size_t kept_ = 0;
};

}  // namespace fabrisim::model_file
