#pragma once

#include <optional>
#include <span>

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim::scaling {

/// Every such file starts with it.
inline constexpr std::string_view model_signature = "# A model made by `fabrisim scale`";

struct FittedModel {
  std::string file;
  /// Sentences: what was found, what had to be assumed, and the traffic that fits no pattern.
  std::vector<std::string> findings;
  std::vector<std::string> assumptions;
  std::vector<std::string> unexplained;
  /// Of the largest recording's bytes.
  double unexplained_share = 0;
};

/// The traces are in the order of their rank counts, which differ. Without `is_strong`, that is guessed.
FittedModel fit_model(std::span<const Workload* const> traces, std::optional<bool> is_strong);

}  // namespace fabrisim::scaling
