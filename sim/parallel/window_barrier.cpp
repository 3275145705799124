#include "sim/parallel/window_barrier.hpp"

namespace fabrisim {
namespace {

/// Handing out a window and collecting it again takes as long as this many events for each part.
constexpr std::uint64_t least_events_to_share = 24;

}  // namespace

WindowBarrier::WindowBarrier(const std::vector<WindowEngine*>& engines, ThreadPool& thread_pool, ProcessGroup* peers)
    : thread_pool_(thread_pool), peers_(peers) {
  for (WindowEngine* const engine : engines) parts_.push_back({engine, engine->standing()});
  exchange();
}

void WindowBarrier::exchange() {
  all_ = {};
  senders_.clear();
  for (Part& part : parts_) {
    all_.merge(part.standing);
    part.mail = part.engine->has_mailed() ? part.engine->seal_bags() : std::span<const Mailbag>();
    if (!part.mail.empty()) senders_.push_back(&part);
  }
  if (peers_ != nullptr) all_ = peers_->exchange(all_, parts_[0].mail, from_peers_);
  if (all_.holds > 0 || !all_.last_release) return;
  for (const Part& part : parts_) part.engine->stop_at(*all_.last_release + part.engine->lookahead());
}

void WindowBarrier::run_part(std::size_t index) {
  Part& part = parts_[index];
  if (peers_ != nullptr) {
    for (const Mailbag& bag : from_peers_) part.engine->take(bag);
  } else {
    for (const Part* const sender : senders_) part.engine->take(sender->mail[index]);
  }
  const std::size_t events = part.engine->run_window(all_.next_window);
  part.standing = part.engine->standing();
  part.standing.events = events;
}

void WindowBarrier::run_together() {
  const Clock::time_point start = Clock::now();
  thread_pool_.run([&](std::size_t index) {
    run_part(index);
    if (index == 0) first_part_time_ += Clock::now() - start;
  });
  const Clock::time_point end = Clock::now();
  together_ += end - start;
  trial_time_ += end - start;
  first_part_events_ += parts_[0].standing.events;
  for (const Part& part : parts_) trial_events_ += part.standing.events;
  if (trial_time_ < std::chrono::milliseconds(50)) return;
  // At the first part's pace, one thread would have been as quick.
  const bool gained = static_cast<double>(trial_time_.count()) * static_cast<double>(first_part_events_) <
                      0.95 * static_cast<double>(first_part_time_.count()) * static_cast<double>(trial_events_);
  pause_ = gained ? Clock::duration() : std::min<Clock::duration>(2 * pause_ + trial_time_, std::chrono::seconds(3));
  alone_until_ = end + pause_;
  trial_time_ = first_part_time_ = {};
  trial_events_ = first_part_events_ = 0;
}

bool WindowBarrier::advance(std::uint64_t events) {
  for (std::uint64_t done = 0; done < events; done += all_.events + 1) {
    if (parts_[0].engine->is_past_stop(all_.next_window)) return false;
    if (peers_ == nullptr && all_.events >= least_events_to_share * parts_.size() && Clock::now() >= alone_until_) {
      run_together();
    } else {
      for (std::size_t index = 0; index < parts_.size(); ++index) run_part(index);
    }
    exchange();
  }
  return true;
}

double WindowBarrier::serial_share() const {
  return 1 - std::chrono::duration<double>(together_) / (Clock::now() - started_);
}

}  // namespace fabrisim
