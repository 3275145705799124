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
    if (context.machine.model == NetworkModel::packet) context.observers.add(links_.emplace(context, timeline_));
  }

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  void count_into(NetworkCounters& counters) const {
    if (links_) links_->count_into(counters);
  }

 private:
  Timeline timeline_;
  TimelineObserver sums_;
  std::optional<LinkObserver> links_;
};

}  // namespace fabrisim
