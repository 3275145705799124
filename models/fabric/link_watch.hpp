#pragma once

#include <memory>

#include "models/context.hpp"
#include "models/fabric/counters.hpp"

namespace fabrisim {

/// What a detailed run notes of each link, for all jobs together.
class LinkWatch {
 public:
  explicit LinkWatch(Context& context);

  /// Bytes join the link's queue or, if negative, leave it.
  void note_queued(PortId port, Bytes bytes) {
    Link& link = links_[port];
    link.queued += bytes;
    link.peak = std::max(link.peak, link.queued);
  }
  void note_wait(Time since) { timeline_.cover(queued_series, since, engine_.now()); }
  /// The link is idle, although something waits for it.
  void note_stall(PortId port) { links_[port].stalled_since = std::min(links_[port].stalled_since, engine_.now()); }
  /// The link sends from now until then.
  void note_sent(PortId port, LinkClass link_class, Bytes bytes, Time until);

  void count_into(NetworkCounters& counters) const;

 private:
  struct Link {
    Bytes queued;
    Bytes peak;
    Bytes sent;
    Time stalled;
    Time stalled_since = time_limit;
    /// Only the end shows which links lead, so each gets these at its first packet, and at its first stall.
    std::unique_ptr<NarrowTimeline> sending;
    std::unique_ptr<NarrowTimeline> stalls;
  };

  const Machine& machine_;
  const Engine& engine_;
  Timeline& timeline_;
  PartitionArray<Link> links_;
  /// Of each link's timelines; fewer on a large machine, to save memory.
  std::uint32_t bins_;
};

}  // namespace fabrisim
