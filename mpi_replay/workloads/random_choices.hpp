#pragma once

#include <cmath>

#include "models/topology/ids.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/settings/settings.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// Random numbers for the irregular generators. Any rank can repeat another's draws, so the two ends of a message agree
/// on it without shared state.
class RandomChoices {
 public:
  /// Reads the option `seed`.
  explicit RandomChoices(Settings& options)
      : seed_(options.count({"seed", "1", "of the peers, sizes and times"}, {0, 1'000'000'000})) {}

  /// The stream for a rank's choice number `choice` in an iteration.
  [[nodiscard]] Random stream(std::int64_t rank, std::int64_t iteration, std::int64_t choice) const {
    return {hash_of(seed_, iteration), for_workload,
            pack(static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(choice))};
  }

 private:
  std::uint32_t seed_;
};

// Uniform from none to twice the mean.
inline Bytes uniform_around(Bytes mean, Random random) {
  return Bytes(std::llround(2 * random.fraction() * mean.real()));
}
inline Time uniform_around(Time mean, Random random) { return from_seconds(2 * random.fraction() * to_seconds(mean)); }

}  // namespace fabrisim
