#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "protocols/collectives/call.hpp"
#include "sim/settings/settings.hpp"

/// The files by which real libraries let a site choose collective algorithms.
namespace fabrisim {

/// Our rules, by collective, in the order in which they are tried.
using RuleTexts = std::map<Collective, std::vector<std::string>>;

/// By collective, by rank count and by size: the algorithm from there up to the next size. An empty name, a size below
/// the first, and every other rank count keep the library's own choice.
using Winners = std::map<Collective, std::map<std::uint32_t, std::map<Bytes, std::string>>>;

/// What a program must keep to, or the library computes wrong data with an algorithm.
enum class Promise : std::uint8_t { none, operators_commute, operators_predefined, same_datatypes };

/// One of our algorithms, and what a real library calls it.
struct RealAlgorithm {
  Collective kind;
  std::string_view ours;
  /// Its number or name in the file.
  std::string_view theirs;
  /// The file gives it only to the calls for which this holds.
  std::string_view condition{};
  Promise needs = Promise::none;
};

/// How to read and write one library's tuning file.
struct TuningFormat {
  std::string_view name;
  /// A profile of a library that reads it.
  std::string_view profile;
  /// Those that we may write.
  std::span<const RealAlgorithm> algorithms;
  /// The ranks of these may see different sizes in one call, and must still pick the same algorithm.
  std::span<const Collective> one_for_all_sizes;
  std::string (*write)(const Winners&, Bytes segment);
  /// Warns of what it cannot follow.
  RuleTexts (*read)(const std::string& path, Settings& settings);
  /// The variable that names the file, and any `NAME=VALUE` without which it is not read.
  std::string_view variable;
  std::string_view enabler;

  [[nodiscard]] const RealAlgorithm& algorithm(Collective kind, std::string_view ours) const {
    return *std::find_if(algorithms.begin(), algorithms.end(),
                         [&](const RealAlgorithm& known) { return known.kind == kind && known.ours == ours; });
  }
  [[nodiscard]] bool may_step_with_size(Collective kind) const {
    return std::find(one_for_all_sizes.begin(), one_for_all_sizes.end(), kind) == one_for_all_sizes.end();
  }
};

TuningFormat open_mpi_tuning();
TuningFormat mpich_tuning();
/// The CSV of NCCL's example tuner plug-in. Its rows hold none of MPI's algorithms, so it has only names and variables
/// here; the NCCL library reads and writes it.
TuningFormat nccl_tuning();

class CollectiveSelection;

/// Reads the keys of `mpi.tuning`, and adds the rules of the file that they name.
void apply_tuning_file(Settings& settings, CollectiveSelection& selection);

}  // namespace fabrisim
