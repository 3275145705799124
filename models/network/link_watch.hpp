#pragma once

#include "models/network/transport.hpp"
#include "models/stage.hpp"

namespace fabrisim {

/// What a detailed run notes of each link, for all jobs together.
class LinkWatch {
 public:
  explicit LinkWatch(Stage& stage)
      : engine_(stage.engine), timeline_(stage.timeline.value()), links_(stage.by_port<Link>()) {}

  /// Bytes join the link's queue or, if negative, leave it.
  void note_queued(PortId port, Bytes bytes) {
    Link& link = links_[port];
    link.queued += bytes;
    link.peak = std::max(link.peak, link.queued);
  }
  void note_wait(Time since) { timeline_.cover(queued_series, since, engine_.now()); }
  /// The link is idle, although something waits for it.
  void note_stall(PortId port) { links_[port].stalled_since = std::min(links_[port].stalled_since, engine_.now()); }
  void note_sent(PortId port, LinkClass link_class, Bytes bytes) {
    timeline_.add(first_link_class_series + link_class, engine_.now(), bytes.count());
    Link& link = links_[port];
    if (link.stalled_since == time_limit) return;
    link.stalled += engine_.now() - link.stalled_since;
    timeline_.cover(stalled_series, std::exchange(link.stalled_since, time_limit), engine_.now());
  }

  void count_into(NetworkCounters& counters) const {
    counters.stalled.resize(links_.size());
    counters.peak_queue.resize(links_.size());
    links_.each([&](PortId port) {
      counters.stalled[port] = links_[port].stalled;
      counters.peak_queue[port] = links_[port].peak;
    });
  }

 private:
  struct Link {
    Bytes queued;
    Bytes peak;
    Time stalled;
    Time stalled_since = time_limit;
  };

  const Engine& engine_;
  Timeline& timeline_;
  PartArray<Link> links_;
};

}  // namespace fabrisim
