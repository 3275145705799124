#pragma once

#include <optional>

#include "models/observers/link_observer.hpp"
#include "models/observers/timeline_observer.hpp"

namespace fabrisim {

/// The observers behind what a stored result holds of the machine: its timeline, and with packets each link's queue,
/// stalls and history. There is one of these for each partition, and it adds its observers to the context.
class DetailObservers : public Pinned {
 public:
  explicit DetailObservers(Context& context)
      : timeline_(first_link_class_series + context.machine.links.size()), sums_(context, timeline_) {
    context.observers.add(sums_);
    if (has_packets(context.machine.model)) context.observers.add(links_.emplace(context, timeline_));
  }

  const Timeline& timeline() {
    if (links_) links_->enter_notes();
    return timeline_;
  }
  /// Counts a share of `counters`, and of each `series` of the timeline, in a span that was not simulated.
  void fill_in(Time from, Time to, const NetworkCounters& counters, std::span<const double> series, double share) {
    for (std::size_t i = 0; i < series.size(); ++i) timeline_.spread(i, from, to, series[i] * share);
    if (links_) links_->fill_in(from, to, counters, share);
  }
  void count_into(NetworkCounters& counters) {
    if (links_) links_->count_into(counters);
  }

 private:
  Timeline timeline_;
  TimelineObserver sums_;
  std::optional<LinkObserver> links_;
};

}  // namespace fabrisim
