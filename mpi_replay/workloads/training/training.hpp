#pragma once

#include "mpi_replay/trace/workload.hpp"
#include "mpi_replay/workloads/training/stage_program.hpp"

namespace fabrisim::training {

/// The generator `train`: steps of a transformer's training, with one rank for each GPU. docs/training.md describes it.
///
/// All ranks of a stage share one program, and so do the stages between the first and the last. A rank holds only its
/// place in that.
class Training final : public Workload {
 public:
  Training(WorkloadInfo info, const TrainingJob& job);

  [[nodiscard]] const TrainingJob& job() const { return job_; }
  /// Of one step, if no communication took any time. By stage, `scales` multiplies the computing.
  [[nodiscard]] Time step_without_communication(const GpuSpec& gpu, std::span<const double> scales) const;

  [[nodiscard]] std::unique_ptr<OperationStream> open() const override;
  [[nodiscard]] std::uint64_t fingerprint() const override { return hash_of_text(info().name); }

 protected:
  [[nodiscard]] std::vector<RankLoop> loops_of(RankId rank, OperationStream& stream) const override;

 private:
  class Stream;

  [[nodiscard]] const StageProgram& program_of(std::uint32_t stage) const;
  [[nodiscard]] std::int64_t count_operations(std::uint32_t stage) const;

  TrainingJob job_;
  PipelineSchedule schedule_;
  /// Of the first stage, of any in between, and of the last.
  std::vector<StageProgram> programs_;
  /// By stage.
  std::vector<std::int64_t> operations_a_step_;
};

/// `text` names the workload, and holds the `options`.
std::unique_ptr<Workload> generate_training(const std::string& text, Settings& options);

}  // namespace fabrisim::training

namespace fabrisim {

/// Null for any other workload.
inline const training::Training* as_training(const Workload& workload) {
  return dynamic_cast<const training::Training*>(&workload);
}

}  // namespace fabrisim
