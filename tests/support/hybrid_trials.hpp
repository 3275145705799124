#pragma once

#include "support/fixtures.hpp"

namespace fabrisim {

inline bool names_shortcuts(const Result& result) {
  return result.shortcuts.longest_train > 1 || result.shortcuts.skipped_iterations > 0;
}

/// One run under the `packet` and the `hybrid` model.
struct BothModels {
  BothModels(System system, const Workload& workload, const Execution& execution = {});
  explicit BothModels(Scenario scenario);

  [[nodiscard]] bool took_shortcuts() const { return quick.digest != exact.digest; }
  /// NCCL's sample of an alltoall is named among the approximations.
  [[nodiscard]] bool hides_shortcuts() const {
    return took_shortcuts() && !names_shortcuts(quick) && quick.approximations == exact.approximations;
  }
  // As shares of the packet model's figures. The first is of the run's time.
  [[nodiscard]] double error() const { return quick.time.real() / exact.time.real() - 1; }
  [[nodiscard]] double median_latency_error() const;
  [[nodiscard]] double busiest_link_error() const;

  Result exact;
  Result quick;
};

/// A random scenario.
struct HybridTrial : BothModels {
  /// The arguments of `fabrisim run` for it.
  std::string words;
};

/// A job has up to 64 nodes, or 100 to 512. A crowded one has 128 to 1,024 neighbouring nodes of a Slingshot machine,
/// and mostly random peers, so that it waits in the fabric.
enum class TrialKind : std::uint8_t { small, large, crowded };

/// Draws a preset, a routing, a layout, damage, and a workload of long messages or of many iterations. The packet model
/// has about so many `crossings` of switches to simulate.
HybridTrial hybrid_trial(std::uint64_t seed, double crossings, TrialKind kind = TrialKind::small);

}  // namespace fabrisim
