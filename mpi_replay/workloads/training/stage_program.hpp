#pragma once

#include <array>
#include <vector>

#include "mpi_replay/trace/operation.hpp"
#include "mpi_replay/workloads/training/pipeline_schedule.hpp"

namespace fabrisim::training {

/// Whom a call involves. Each rank fills in its own communicator, or its peer and a tag for the direction.
enum class Partners : std::uint8_t {
  tensor_group,
  expert_group,
  data_group,
  /// The ranks of a data group that hold the same experts.
  expert_data_group,
  /// A rank of the first stage and its like in the last, which both hold the embedding's weights.
  both_ends,
  world,
  /// The stage that this pass has its input from, and the one that takes its result.
  producer,
  consumer,
  /// The stage that the next pass has its input from. The call is left out if there is none.
  next_producer,
  nobody,
};
/// So many of those are groups, which come first.
inline constexpr std::size_t kinds_of_group = static_cast<std::size_t>(Partners::world) + 1;

/// The groups of one kind: each has `size` ranks, `stride` apart.
struct GroupShape {
  std::uint32_t stride = 1;
  std::uint32_t size = 1;
};
GroupShape shape_of(Partners group, const Degrees& degrees);

/// What a call is for. It is its `Operation::site`, so that a profile tells the time in each.
enum class TrainingSite : std::uint8_t { unknown, tensor, expert, pipeline, data, first_stage_data, norm };
inline constexpr auto training_site_names =
    std::to_array<std::string_view>({"", "the tensor group", "the expert group", "the pipeline", "the data group",
                                     "the first stage's data group", "the gradients' norm"});

struct StageCall {
  Operation operation;
  Partners partners = Partners::nobody;
};
using StageCalls = std::vector<StageCall>;

/// What all ranks of a pipeline's stage do in a step: an opening, the passes in the schedule's order, and a closing.
/// The sequence stands for a GPU's compute stream, and non-blocking calls for the streams beside it.
class StageProgram {
 public:
  StageProgram(const TrainingJob& job, std::uint32_t stage);

  [[nodiscard]] const StageCalls& opening() const { return opening_; }
  [[nodiscard]] const StageCalls& calls_of(const Pass& pass) const;
  [[nodiscard]] const StageCalls& closing() const { return closing_; }

 private:
  /// A step's first forward pass may wait for weights, and its last backward pass may reduce gradients.
  struct Chunk {
    StageCalls first_forward, forward, backward, last_backward;
  };

  std::uint32_t micro_batches_;
  StageCalls opening_;
  std::vector<Chunk> chunks_;
  StageCalls closing_;
};

}  // namespace fabrisim::training
