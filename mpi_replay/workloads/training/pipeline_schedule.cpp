#include "mpi_replay/workloads/training/pipeline_schedule.hpp"

#include <algorithm>
#include <array>
#include <queue>

namespace fabrisim::training {

std::uint32_t PipelineSchedule::warm_up(std::uint32_t stage) const {
  const std::uint32_t later = stages_ - 1 - stage;
  return std::min(each_way_, chunks_ == 1 ? later : 2 * later + (chunks_ - 1) * stages_);
}

std::uint32_t PipelineSchedule::most_in_flight(std::uint32_t stage) const {
  return std::min(each_way_, warm_up(stage) + 1);
}

Pass PipelineSchedule::pass_at(std::uint32_t stage, std::uint32_t number) const {
  const auto nth = [&](bool is_backward, std::uint32_t index) {
    const std::uint32_t turn = index / stages_ % chunks_;
    return Pass{is_backward, is_backward ? chunks_ - 1 - turn : turn,
                index / (stages_ * chunks_) * stages_ + index % stages_};
  };
  const std::uint32_t first = warm_up(stage);
  if (number < first) return nth(false, number);
  if (number >= passes() - first) return nth(true, number - each_way_);
  const std::uint32_t pair = (number - first) / 2;
  return (number - first) % 2 == 0 ? nth(false, first + pair) : nth(true, pair);
}

bool PipelineSchedule::has_input(std::uint32_t stage, const Pass& pass) const {
  return pass.is_backward ? stage + 1 < stages_ || pass.chunk + 1 < chunks_ : stage > 0 || pass.chunk > 0;
}

bool PipelineSchedule::has_output(std::uint32_t stage, const Pass& pass) const {
  return has_input(stage, {!pass.is_backward, pass.chunk});
}

Time PipelineSchedule::length(const std::function<Time(std::uint32_t stage, const Pass&)>& time_of) const {
  struct Stage {
    std::uint32_t done = 0;
    Time now;
    /// When its next inputs were ready: forward, and backward.
    std::array<std::queue<Time>, 2> inputs;
  };
  std::vector<Stage> all(stages_);
  const auto run_next = [&](std::uint32_t stage) {
    Stage& own = all[stage];
    if (own.done == passes()) return false;
    const Pass pass = pass_at(stage, own.done);
    const std::size_t way = pass.is_backward ? 1 : 0;
    if (has_input(stage, pass)) {
      if (own.inputs[way].empty()) return false;
      own.now = std::max(own.now, own.inputs[way].front());
      own.inputs[way].pop();
    }
    own.now = within_limit(own.now + time_of(stage, pass));
    if (has_output(stage, pass)) all[stage_after(stage, pass.is_backward)].inputs[way].push(own.now);
    ++own.done;
    return true;
  };
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (std::uint32_t stage = 0; stage < stages_; ++stage) {
      while (run_next(stage)) has_moved = true;
    }
  }
  return std::ranges::max_element(all, {}, &Stage::now)->now;
}

}  // namespace fabrisim::training
