#pragma once

#include <filesystem>

#include "tools/studies/trials.hpp"

namespace fabrisim {

/// A sweep's finished points, each in a file that is named by a hash of all that decides it, this program included.
class PointCache {
 public:
  PointCache(std::filesystem::path folder, const Workload& workload);

  [[nodiscard]] std::filesystem::path path_of(const PlacedScenario& placed) const;
  /// Returns false for a file that is missing or damaged, which only means that the point is run again.
  static bool read(const std::filesystem::path& path, TrialResult& result);
  static void write(const std::filesystem::path& path, const TrialResult& result);

 private:
  std::filesystem::path folder_;
  const Workload& workload_;
  std::uint64_t program_;
  std::uint64_t fingerprint_;
};

}  // namespace fabrisim
