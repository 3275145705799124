#pragma once

#include <functional>

#include "mpi_replay/workloads/training/training_job.hpp"

namespace fabrisim::training {

/// One micro-batch's way through one chunk of layers.
struct Pass {
  bool is_backward = false;
  std::uint32_t chunk = 0;
  std::uint32_t micro_batch = 0;
};

/// The order of each stage's passes in a step: some forward passes to fill the pipeline, then one forward and one
/// backward in turn (1F1B), then the remaining backward ones. With interleaving, a stage takes as many micro-batches as
/// there are stages through one chunk before it turns to its next (Narayanan et al., 2021).
class PipelineSchedule {
 public:
  explicit PipelineSchedule(const TrainingJob& job)
      : stages_(job.degrees.pipeline), chunks_(job.degrees.interleave), each_way_(chunks_ * job.micro_batches()) {}

  /// Of each stage.
  [[nodiscard]] std::uint32_t passes() const { return 2 * each_way_; }
  [[nodiscard]] Pass pass_at(std::uint32_t stage, std::uint32_t number) const;
  /// The most forward passes whose backward pass is still to come.
  [[nodiscard]] std::uint32_t most_in_flight(std::uint32_t stage) const;

  /// Whether the pass begins with another stage's result, and whether its own goes to another stage.
  [[nodiscard]] bool has_input(std::uint32_t stage, const Pass& pass) const;
  [[nodiscard]] bool has_output(std::uint32_t stage, const Pass& pass) const;
  /// The stage that a result goes to. The stages form a ring, for the sake of the chunks.
  [[nodiscard]] std::uint32_t stage_after(std::uint32_t stage, bool is_backward) const {
    return (stage + (is_backward ? stages_ - 1 : 1)) % stages_;
  }

  /// When the last pass would end if results took no time from stage to stage.
  [[nodiscard]] Time length(const std::function<Time(std::uint32_t stage, const Pass&)>& time_of) const;

 private:
  [[nodiscard]] std::uint32_t warm_up(std::uint32_t stage) const;

  std::uint32_t stages_;
  std::uint32_t chunks_;
  std::uint32_t each_way_;
};

}  // namespace fabrisim::training
