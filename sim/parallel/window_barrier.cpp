#include "sim/parallel/window_barrier.hpp"

namespace fabrisim {
namespace {

/// Handing out a window and collecting it again takes as long as this many events for each partition.
constexpr std::uint64_t least_events_to_share = 24;

}  // namespace

WindowBarrier::WindowBarrier(const std::vector<WindowEngine*>& engines, ThreadPool& thread_pool,
                             ProcessGroup* processes)
    : thread_pool_(thread_pool), processes_(processes) {
  for (WindowEngine* const engine : engines) partitions_.push_back({engine, engine->status()});
  exchange();
}

void WindowBarrier::exchange() {
  all_ = {};
  senders_.clear();
  for (Partition& partition : partitions_) {
    all_.merge(partition.status);
    partition.sent =
        partition.engine->has_sent() ? partition.engine->seal_buffers() : std::span<const ExchangeBuffer>();
    if (!partition.sent.empty()) senders_.push_back(&partition);
  }
  if (processes_ != nullptr) all_ = processes_->exchange(all_, partitions_[0].sent, received_);
  if (all_.holds > 0 || !all_.last_release) return;
  for (const Partition& partition : partitions_)
    partition.engine->stop_at(*all_.last_release + partition.engine->lookahead());
}

void WindowBarrier::deliver_to(std::size_t index) {
  const Partition& partition = partitions_[index];
  if (processes_ != nullptr) {
    for (const ExchangeBuffer& buffer : received_) partition.engine->take(buffer);
  } else {
    for (const Partition* const sender : senders_) partition.engine->take(sender->sent[index]);
  }
}

void WindowBarrier::refresh() {
  for (std::size_t index = 0; index < partitions_.size(); ++index) {
    deliver_to(index);
    partitions_[index].status = partitions_[index].engine->status();
  }
  exchange();
}

void WindowBarrier::run_partition(std::size_t index) {
  Partition& partition = partitions_[index];
  deliver_to(index);
  const std::size_t events = partition.engine->run_window(all_.next_window);
  partition.status = partition.engine->status();
  partition.status.events = events;
}

void WindowBarrier::run_together() {
  const Clock::time_point start = Clock::now();
  thread_pool_.run([&](std::size_t index) {
    run_partition(index);
    if (index == 0) first_partition_time_ += Clock::now() - start;
  });
  const Clock::time_point end = Clock::now();
  together_ += end - start;
  trial_time_ += end - start;
  first_partition_events_ += partitions_[0].status.events;
  for (const Partition& partition : partitions_) trial_events_ += partition.status.events;
  if (trial_time_ < std::chrono::milliseconds(50)) return;
  // At the first partition's pace, one thread would have been as quick.
  const bool gained = static_cast<double>(trial_time_.count()) * static_cast<double>(first_partition_events_) <
                      0.95 * static_cast<double>(first_partition_time_.count()) * static_cast<double>(trial_events_);
  pause_ = gained ? Clock::duration() : std::min<Clock::duration>(2 * pause_ + trial_time_, std::chrono::seconds(3));
  alone_until_ = end + pause_;
  trial_time_ = first_partition_time_ = {};
  trial_events_ = first_partition_events_ = 0;
}

bool WindowBarrier::advance(std::uint64_t events) {
  for (std::uint64_t done = 0; done < events; done += all_.events + 1) {
    if (partitions_[0].engine->is_past_stop(all_.next_window) || all_.next_window >= all_.checkpoint) return false;
    if (processes_ == nullptr && all_.events >= least_events_to_share * partitions_.size() &&
        Clock::now() >= alone_until_) {
      run_together();
    } else {
      for (std::size_t index = 0; index < partitions_.size(); ++index) run_partition(index);
    }
    exchange();
  }
  return true;
}

double WindowBarrier::serial_share() const {
  return 1 - std::chrono::duration<double>(together_) / (Clock::now() - started_);
}

}  // namespace fabrisim
