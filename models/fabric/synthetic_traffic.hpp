#pragma once

#include "models/fabric/nics.hpp"
#include "models/fabric/traffic_pattern.hpp"
#include "sim/statistics/histogram.hpp"

namespace fabrisim {

/// What `SyntheticTraffic` is to send.
struct OfferedLoad {
  Destinations destinations;
  /// Of each NIC's link.
  double share = 0;
  /// Packets are made until `end`, and measured if they arrive from `measure_from` on.
  Time measure_from;
  Time end;
  /// The NICs that send, in order; all if this is empty.
  std::vector<NicId> sources{};
  bool cross_traffic = false;
  /// Its packets adapt only as `routing.ordered` allows, like small messages.
  bool ordered = false;
  /// If given: the part of its `share` that a NIC really sends, because the rest would make no difference.
  std::function<double(NicId)> part_sent{};
};

/// What synthetic traffic came to.
struct TrafficCounts {
  /// Packets, by NIC. Those that a source has yet to make count as due.
  struct Progress {
    double due = 0;
    double delivered = 0;
  };

  TimeHistogram latency;
  Bandwidth sending_capacity;
  std::vector<Progress> from;
  std::vector<Progress> to;

  /// Measured wire bytes as a share of what the senders' links can carry in that time.
  [[nodiscard]] double accepted(const Machine& machine, Time duration) const {
    return (machine.packet.full() * latency.count()).real() / (sending_capacity.bytes_per_s * to_seconds(duration));
  }
  /// Whether some NIC's packets, sent or received, lag by more than chance explains, and the share that is on the
  /// wires.
  [[nodiscard]] bool some_nic_lags(double in_flight) const;
  void merge(const TrafficCounts& other);
  void fields(auto& pass) { pass(latency, sending_capacity, from, to); }
};

/// Open-loop traffic, for curves of latency against load (Dally and Towles, 2004) and as background. Each NIC makes
/// full packets as a Poisson process, whatever the network accepts; no MPI library is involved. A packet's latency runs
/// from its making, so it includes the wait at its source.
class SyntheticTraffic : public Pinned {
 public:
  /// A packet's label holds the nanosecond of its making, which bounds the latency that can be measured.
  static constexpr Time longest = seconds(4);

  SyntheticTraffic(const Context& context, Nics& nics, OfferedLoad load, std::uint64_t seed);

  /// At the end.
  [[nodiscard]] TrafficCounts counts() const;

 private:
  struct Source {
    Random random;
    double next_made_ns;
    double mean_gap_ns;
  };

  void on_turn(const Event& event);
  /// Takes the steps of `on_turn` for a batch; it is in batches.cpp, with the rest of the prefetching.
  void on_turns(Events batch);
  /// Injects the source's next packet. If too many wait there, it posts a later turn instead and returns false.
  bool make_packet(const Event& turn);
  void draw_next(NicId nic);
  void on_packet(const Packet& packet);
  void schedule(NicId nic, UnitId unit, Time earliest);

  const Machine& machine_;
  Engine& engine_;
  Nics& nics_;
  OfferedLoad load_;
  Bytes payload_;
  EventKind turn_;
  std::vector<Source> sources_;
  TrafficCounts counts_;
};

}  // namespace fabrisim
