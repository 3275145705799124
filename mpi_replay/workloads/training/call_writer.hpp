#pragma once

#include "mpi_replay/workloads/training/blocks.hpp"
#include "mpi_replay/workloads/training/stage_program.hpp"

namespace fabrisim::training {

/// Writes a stretch of a stage's program with as few operations as it can: work between two calls becomes one, and a
/// collective of a single rank none. In a job that does not overlap, every collective blocks.
class CallWriter {
 public:
  CallWriter(const TrainingJob& job, std::uint32_t stage) : job_(job), stage_(stage) {}

  void work(const GpuWork& more) { pending_ = pending_ + more; }
  /// `whole` is the buffer that all of the group's blocks make up. With a request it runs beside what follows.
  void collective(Collective kind, Partners group, Bytes whole, RequestId request = blocking);
  void wait(Partners group, RequestId request);

  /// Lets the next pass's input arrive meanwhile.
  void expect_next_input();
  /// Each rank of a tensor group carries its share of a result to the next stage, which may need it whole.
  void take_input();
  void send_output();

  [[nodiscard]] StageCalls finish();

 private:
  [[nodiscard]] TrainingSite site_of(Partners partners) const;
  [[nodiscard]] bool is_alone_in(Partners group) const { return shape_of(group, job_.degrees).size == 1; }
  void flush_work();
  void add(Operation operation, Partners partners, TrainingSite site);

  const TrainingJob& job_;
  std::uint32_t stage_;
  GpuWork pending_;
  StageCalls calls_;
};

/// The requests below this are the writer's own.
inline constexpr RequestId first_free_request = 3;

}  // namespace fabrisim::training
