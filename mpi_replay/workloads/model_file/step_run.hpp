#pragma once

#include "mpi_replay/workloads/model_file/model.hpp"

namespace fabrisim::model_file {

/// One rank's way through one run of a step that is no loop.
class StepRun {
 public:
  /// Fills in the next operation. Returns false at the step's end, and is then ready for another.
  bool next(const Model& model, const Step& step, RankId rank, Operation& operation);
  /// Whether some collective has not been waited for.
  [[nodiscard]] bool has_requests() const { return requests_ > 0; }

 private:
  enum class Stage : std::uint8_t { pipeline_receives, flops, receives, sends, collective, waits, rest, done };

  void end_stage(const Step& step, RankId rank);
  bool next_in_stage(const Step& step, RankId rank, Operation& operation);
  bool next_message(const Step& step, RankId rank, Operation& operation);
  bool next_collective(const Step& step, RankId rank, Operation& operation);
  bool next_wait(const Step& step, Operation& operation);

  /// The requests in use are numbered from 1. The step's own are the last of them.
  RequestId requests_ = 0;
  RequestId own_requests_ = 0;
  std::uint32_t slot_ = 0;
  /// Of a step that takes its slots in turn: the present one.
  std::uint32_t turn_ = 0;
  Stage stage_ = Stage::pipeline_receives;
  bool has_computed_ = false;
  bool has_overlapped_ = false;
};

}  // namespace fabrisim::model_file
