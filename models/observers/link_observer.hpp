#pragma once

#include <memory>

#include "models/context.hpp"
#include "models/fabric/counters.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// Keeps for each link, of all jobs together: the most bytes that waited for it, how long it lacked credits, and when
/// it sent and stalled. It also adds the packets' bytes, waits and stalls to the machine's timeline.
class LinkObserver final : public PacketObserver {
 public:
  LinkObserver(const Context& context, Timeline& timeline);

  void on_enqueue(PortId port, Bytes bytes) override;
  void on_dequeue(PortId port, Bytes bytes) override { links_[port].queued -= bytes; }
  void on_stall(PortId port) override;
  void on_forward(PortId input, const Packet& packet, Time ready) override;
  void on_transmit(PortId port, const Packet& packet, Time end) override;

  /// Counts a share of `counters` as if the links had carried it evenly in a span that was not simulated.
  void fill_in(Time from, Time to, const NetworkCounters& counters, double share);
  void count_into(NetworkCounters& counters);

 private:
  struct alignas(64) Link {
    Bytes queued;
    Bytes peak;
    Bytes sent;
    Time stalled;
    Time stalled_since = time_limit;
    /// Only the end shows which links lead, so each gets these at its first packet, and at its first stall.
    std::unique_ptr<NarrowTimeline> sending;
    std::unique_ptr<NarrowTimeline> stalls;
    LinkClass link_class = host_links;
  };

  struct Transmission {
    NarrowTimeline* history;
    Time start;
    Time end;
  };

  /// Makes it if need be, for something that ends at `time`.
  NarrowTimeline& history(std::unique_ptr<NarrowTimeline>& own, Time time) const;
  void enter_transmissions();

  const Machine& machine_;
  const Engine& engine_;
  Timeline& timeline_;
  PartitionArray<Link> links_;
  /// Of each link's timelines; fewer on a large machine, to save memory.
  std::uint32_t bins_;
  /// Each would miss the cache twice, so they are entered many at a time.
  std::vector<Transmission> transmissions_;
};

}  // namespace fabrisim
