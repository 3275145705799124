#include "mpi_replay/scenario/partitioned_run.hpp"

#include "models/machine/partitioning.hpp"
#include "sim/engine/heap_engine.hpp"

namespace fabrisim {
namespace {

/// The flow model's solver needs one clock.
bool can_split(const Machine& machine) { return machine.model != NetworkModel::flow; }

std::size_t threads_for(const Machine& machine, std::size_t busy, const Execution& execution) {
  if (!can_split(machine) || execution.peers != nullptr) return 1;
  return std::clamp<std::size_t>(busy / execution.least_nodes_a_thread, 1, std::min(execution.threads, 1024U));
}

}  // namespace

PartitionedRun::PartitionedRun(const Machine& machine, std::span<const NodeId> busy, const Execution& execution)
    : execution_(execution),
      peers_(can_split(machine) && execution.peers != nullptr && execution.peers->count() > 1 ? execution.peers
                                                                                              : nullptr),
      engines_(threads_for(machine, busy.size(), execution)),
      thread_pool_(engines_.size()) {
  EngineShape shape = machine.engine_shape();
  shape.partitions = peers_ != nullptr ? peers_->count() : static_cast<PartitionId>(engines_.size());
  if (shape.partitions > 1) shape.owners = owners_ = partition_units(machine.wiring(), busy, shape.partitions);
  shape.partition = peers_ != nullptr ? peers_->self() : 0;
  for (std::unique_ptr<Engine>& engine : engines_) {
    if (!can_split(machine)) {
      engine = std::make_unique<HeapEngine>(shape);
    } else {
      engine = is_split() || !execution.engine ? make_window_engine(shape) : execution.engine(shape);
    }
    contexts_.push_back(std::make_unique<Context>(machine, *engine, execution.detailed));
    ++shape.partition;
  }
}

void PartitionedRun::stop_at(Time time) {
  for (const auto& engine : engines_) engine->stop_at(time);
}

std::optional<Time> PartitionedRun::take_checkpoint() {
  const std::int64_t window = barrier_ ? barrier_->checkpoint() : engines_[0]->checkpoint();
  if (window == WindowRing::never) return std::nullopt;
  for (const auto& engine : engines_) engine->clear_checkpoint();
  return engines_[0]->start_of(window);
}

bool PartitionedRun::advance(const std::function<double()>& share_done) {
  if (is_split() && !barrier_) {
    std::vector<WindowEngine*> engines;
    engines.reserve(engines_.size());
    for (const auto& engine : engines_) engines.push_back(&dynamic_cast<WindowEngine&>(*engine));
    barrier_.emplace(engines, thread_pool_, peers_);
  }
  constexpr std::uint64_t events = 1'000'000;
  const bool more = barrier_ ? barrier_->advance(events * size()) : engines_[0]->advance(events);
  // Estimating the share takes a look at many ranks.
  if (const auto clock = std::chrono::steady_clock::now(); execution_.progress && clock >= next_report_) {
    execution_.progress({now(), share_done()});
    next_report_ = clock + execution_.progress_interval;
  }
  return more;
}

}  // namespace fabrisim
