#pragma once

#include <span>

#include "mpi_replay/scaling/recorded_steps.hpp"

namespace fabrisim::scaling {

/// A step or a loop of the model.
struct Nested {
  /// Through the whole recording.
  std::int64_t runs = 0;
  /// Unless it is a loop.
  RecordedStep step{};
  std::vector<Nested> body{};
};

/// Folds a sequence into nested loops, in which each kind of step stands once in each phase. The loops are the cycles
/// of the graph of which step follows which, as in an event flow graph (Aguilar et al., 2014). That keeps every count
/// however irregular the program is, but keeps the order only where it is regular. Rare steps are merged until about
/// 120 are left. The steps are those of the last of the `recordings`; the others show which counts follow the ranks.
std::vector<Nested> nest_loops(const std::vector<RecordedStep>& steps, std::span<const Census> recordings);

}  // namespace fabrisim::scaling
