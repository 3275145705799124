#pragma once

#include "models/context.hpp"
#include "mpi_replay/scenario/execution.hpp"
#include "sim/parallel/window_barrier.hpp"

namespace fabrisim {

/// The parts of one run that this process holds, each with a context for its models.
class PartitionedRun : public Pinned {
 public:
  /// The `busy` nodes are in order.
  PartitionedRun(const Machine& machine, std::span<const NodeId> busy, const Execution& execution);

  [[nodiscard]] std::size_t size() const { return contexts_.size(); }
  [[nodiscard]] bool is_split() const { return !owners_.empty(); }

  /// Builds a part's models on each context, each on its own thread.
  template <class Part, class... Arguments>
  std::vector<std::unique_ptr<Part>> build(const Arguments&... arguments) {
    std::vector<std::unique_ptr<Part>> parts(size());
    thread_pool_.run(
        [&](std::size_t index) { parts[index] = std::make_unique<Part>(*contexts_[index], arguments...); });
    return parts;
  }

  /// What all the run's parts give, merged in their order, so every process gets the same.
  template <class Part, class Give>
  auto merged(const std::vector<std::unique_ptr<Part>>& parts, Give give) {
    using Given = std::invoke_result_t<Give, const Part&>;
    Given all;
    if (peers_ != nullptr) {
      peers_->share(std::invoke(give, *parts[0]), [&](const Given& value) { all.merge(value); });
    } else {
      for (const auto& part : parts) all.merge(std::invoke(give, *part));
    }
    return all;
  }

  void stop_at(Time time);
  /// Runs for a while, and reports progress. Returns false once no event is left.
  bool advance(const std::function<double()>& share_done);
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
