#pragma once

#include <vector>

#include "models/topology/ids.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// When one direction of a link sent, and when it lacked credits, for all jobs together.
struct LinkHistory {
  PortId port = 0;
  double busy_s = 0;
  Time stalled;
  /// Each has one series, of picoseconds.
  NarrowTimeline sending{};
  NarrowTimeline stalls{};

  void fields(auto& pass) { pass(port, busy_s, stalled, sending, stalls); }
};

/// Keeps the eight busiest and the eight most stalled, in the order of their ports. The lower port wins a tie, so
/// choosing among the choices of a run's partitions gives what one partition would choose.
void keep_leading(std::vector<LinkHistory>& links);

/// What the network carried in a run: for the main job, unless a comment says otherwise.
struct NetworkCounters {
  std::int64_t packets = 0;
  std::int64_t adaptive_packets = 0;
  std::int64_t switch_crossings = 0;
  /// The longest that one NIC was occupied with sending messages, or with receiving them, in any job.
  Time busiest_nic{};
  /// Of all jobs.
  std::int64_t trimmed = 0;
  std::int64_t retransmitted = 0;
  /// Summed over all links and priorities that PFC has paused, which may pass what a Time holds.
  std::int64_t paused_ns = 0;
  /// Wire bytes by PortId.
  std::vector<Bytes> link_bytes{};
  /// The same of all its neighbours; empty if it has none.
  std::vector<Bytes> neighbours_link_bytes{};
  /// Of all jobs, in a detailed run with packets: how long a link lacked credits, and the most that waited for it.
  std::vector<Time> stalled{};
  std::vector<Bytes> peak_queue{};
  /// Likewise: the busiest and the most stalled links.
  std::vector<LinkHistory> leading_links{};

  /// With another partition's.
  void merge(const NetworkCounters& other);
  /// Adds what grows with time, so many times, of another stretch of the same run.
  void add(const NetworkCounters& other, std::int64_t times);
  void fields(auto& pass) {
    pass(packets, adaptive_packets, switch_crossings, busiest_nic, trimmed, retransmitted, paused_ns, link_bytes,
         neighbours_link_bytes, stalled, peak_queue, leading_links);
  }
};

}  // namespace fabrisim
