#pragma once

#include <map>
#include <span>
#include <string>

#include "protocols/collectives/call.hpp"
#include "sim/settings.hpp"

/// The files by which real libraries let a site choose collective algorithms.
namespace fabrisim {

/// Our rules, by collective, in the order in which they are tried.
using RuleTexts = std::map<Collective, std::vector<std::string>>;

/// By collective, by rank count and by size: the algorithm from there up to the next entry.
using Winners = std::map<Collective, std::map<std::uint32_t, std::map<Bytes, std::string>>>;

/// What the real library's algorithm needs of a call.
enum class Precondition : std::uint8_t { none, element_for_each_rank, power_of_two, commutative, several_levels };

struct RealAlgorithm {
  Collective kind;
  std::string_view ours;
  /// Its number or name in the file.
  std::string_view theirs;
  Precondition needs = Precondition::none;
};

struct TuningFormat {
  std::string_view name;
  /// The first of each collective serves any call.
  std::span<const RealAlgorithm> algorithms;
  std::string (*write)(const Winners&, Bytes segment);
  /// Warns of what it cannot follow.
  RuleTexts (*read)(const std::string& path, Bytes segment, Settings& settings);
  /// The variable that names the file, and what else has to be set.
  std::string_view variable;
  std::string_view companion;
};

TuningFormat open_mpi_tuning();
TuningFormat mpich_tuning();

}  // namespace fabrisim
