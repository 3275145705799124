#pragma once

#include <filesystem>

#include "tools/studies/trials.hpp"

namespace fabrisim {

struct CachedTrial {
  TrialResult result;
  /// It was read, and not run.
  bool was_stored = false;
  void fields(auto& pass) { pass(result, was_stored); }
};

/// A study's finished runs, each in a file that is named by a hash of all that decides it, this program included.
class PointCache {
 public:
  /// With an empty `folder` it keeps nothing. The fingerprints of `workloads` are taken once, since that of a trace
  /// reads all of it.
  PointCache(std::filesystem::path folder, const std::vector<const Workload*>& workloads);

  /// As `run_trial`. `see` is shown the scenario once it is placed.
  [[nodiscard]] CachedTrial run(const std::function<Scenario()>& make, const Execution& execution,
                                const std::function<void(const PlacedScenario&)>& see = {}) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const PlacedScenario& placed) const;

  std::filesystem::path folder_;
  std::uint64_t program_ = 0;
  std::map<const Workload*, std::uint64_t> fingerprints_;
};

}  // namespace fabrisim
