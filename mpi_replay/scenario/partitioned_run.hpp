#pragma once

#include "models/context.hpp"
#include "mpi_replay/scenario/execution.hpp"
#include "sim/parallel/window_barrier.hpp"

namespace fabrisim {

/// The partitions of one run that this process holds, each with a context for its models.
class PartitionedRun : public Pinned {
 public:
  /// The `busy` nodes are in order.
  PartitionedRun(const Machine& machine, std::span<const NodeId> busy, const Execution& execution);

  [[nodiscard]] std::size_t size() const { return contexts_.size(); }
  [[nodiscard]] bool is_split() const { return !owners_.empty(); }

  /// Builds a partition's models on each context, each on its own thread.
  template <class Models, class... Arguments>
  std::vector<std::unique_ptr<Models>> build(const Arguments&... arguments) {
    std::vector<std::unique_ptr<Models>> partitions(size());
    thread_pool_.run(
        [&](std::size_t index) { partitions[index] = std::make_unique<Models>(*contexts_[index], arguments...); });
    return partitions;
  }

  /// What all the run's partitions give, merged in their order, so every process gets the same.
  template <class Models, class Give>
  auto merged(const std::vector<std::unique_ptr<Models>>& partitions, Give give) {
    using Given = std::invoke_result_t<Give, const Models&>;
    Given all;
    if (peers_ != nullptr) {
      peers_->share(std::invoke(give, *partitions[0]), [&](const Given& value) { all.merge(value); });
    } else {
      for (const auto& partition : partitions) all.merge(std::invoke(give, *partition));
    }
    return all;
  }

  void stop_at(Time time);
  /// Runs for a while, and reports progress. Returns false once no event is left, or at a checkpoint.
  bool advance(const std::function<double()>& share_done);
  /// Once `advance` has returned false: the time of the checkpoint, if one was asked for. All are then forgotten.
  std::optional<Time> take_checkpoint();
  /// Call it after a checkpoint, or after posting events from outside a handler.
  void refresh() {
    if (barrier_) barrier_->refresh();
  }
  [[nodiscard]] Time now() const { return engines_[0]->now(); }
  /// Of the wall time in the engine, the share for which only one thread could work.
  [[nodiscard]] double serial_share() const { return barrier_ ? barrier_->serial_share() : 1; }

 private:
  const Execution& execution_;
  ProcessGroup* peers_;
  std::vector<PartitionId> owners_;
  std::vector<std::unique_ptr<Engine>> engines_;
  std::vector<std::unique_ptr<Context>> contexts_;
  ThreadPool thread_pool_;
  std::optional<WindowBarrier> barrier_;
  std::chrono::steady_clock::time_point next_report_ = std::chrono::steady_clock::now() + execution_.progress_interval;
};

}  // namespace fabrisim
