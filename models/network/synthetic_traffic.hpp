#pragma once

#include "models/network/traffic_pattern.hpp"
#include "models/node/nics.hpp"
#include "sim/histogram.hpp"

namespace fabrisim {

struct OfferedLoad {
  Destinations destinations;
  /// Of each NIC's link.
  double share = 0;
  /// Packets are made until `end`, and measured if they arrive from `measure_from` on.
  Time measure_from;
  Time end;
};

/// Full packets straight from the NICs, made as a Poisson process whatever the network accepts.
/// A packet's latency runs from its making, so it includes the wait at its source.
class SyntheticTraffic : public Pinned {
 public:
  /// A packet's label holds the nanosecond of its making, which bounds the latency that can be measured.
  static constexpr Time longest = seconds(4);

  SyntheticTraffic(const Machine& machine, Engine& engine, Nics& nics, OfferedLoad load, std::uint64_t seed);

  /// The summed bandwidth of the links of the NICs that send.
  [[nodiscard]] Bandwidth sending_capacity() const { return sending_capacity_; }
  [[nodiscard]] const TimeHistogram& latency() const { return latency_; }

 private:
  struct Source {
    Random random;
    double next_made_ns;
    double mean_gap_ns;
  };

  void on_turn(const Event& event);
  void on_packet(const Packet& packet);
  void schedule(NicId nic, UnitId unit, Time earliest);

  Engine& engine_;
  Nics& nics_;
  OfferedLoad load_;
  Bytes payload_;
  EventKind turn_;
  std::vector<Source> sources_;
  Bandwidth sending_capacity_;
  TimeHistogram latency_;
};

}  // namespace fabrisim
