#pragma once

#include "mpi_replay/scaling/model_text.hpp"
#include "mpi_replay/scaling/recorded_steps.hpp"

namespace fabrisim::scaling {

/// The keys of one step, as `key: value`.
struct StepText {
  std::vector<std::string> keys;
  /// How often it runs through the largest recording. That may differ from the rank that it was taken from.
  double runs = 0;
  bool is_assumed = false;

  void add(const std::string& key, const std::string& formula) { keys.push_back(key + ": " + quoted(formula)); }
  void add(const std::string& key, const Law& law) {
    add(key, law.formula);
    is_assumed = is_assumed || law.basis == Law::Basis::assumed;
  }
};

/// A step's messages or collective, in numbers and sizes that keep the totals of all ranks. `in_steps` has each kind's
/// count in all steps together. `growth_in` says how many times as often the step runs in a recording as in the
/// largest.
StepText transfer_text(ModelText& model, const RecordedStep& step, const std::map<TrafficKind, double>& in_steps,
                       const std::function<double(const Census&)>& growth_in);

}  // namespace fabrisim::scaling
