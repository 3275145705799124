#pragma once

#include <limits>
#include <vector>

#include "protocols/ccl/profile.hpp"

namespace fabrisim {

/// All that one GPU sends to another in one call. It stands for the many slices that the channels really send.
struct CclFlow {
  static constexpr NicId no_nic = std::numeric_limits<NicId>::max();

  RankId to = 0;
  Bytes bytes{};
  /// `no_nic` within a domain.
  NicId from_nic = no_nic;
  NicId to_nic = no_nic;
  /// Of its bytes, those that one step of the pipeline moves.
  float slice_share = 0;
  /// A slice crosses flows of every stage: in a tree, one for each level.
  std::uint8_t stage = 0;
  /// As in Message. A pipeline's flows advance together, so each keeps to its share of a NIC that several use.
  std::uint8_t pace = 0;

  [[nodiscard]] bool crosses_network() const { return from_nic != no_nic; }
};

/// What the fabric's switches reduce for a domain on one rail. The GPU at the rail's end sends it.
struct CclReduction {
  std::uint32_t rail = 0;
  NicId nic = 0;
  Bytes bytes;
};

/// How a call's time follows from its two limits: the fill, for which one slice travels its whole way, and the stream,
/// for which the busiest link, NIC or channel is occupied. The network's part in both is measured on the flows.
struct CclPipeline {
  /// Of that way, on the flows of each stage.
  std::uint32_t crossings = 1;
  /// A ring goes round so many times, in so many steps each. Otherwise there are no steps.
  std::int64_t laps = 1;
  std::uint32_t steps = 0;
  /// The share of the stream that follows the first slice.
  double tail = 1;

  /// All of a ring's GPUs work at once, so its fill and its stream overlap.
  [[nodiscard]] Time time_of(Time fill, Time stream) const {
    if (steps > 0) return std::max(from_seconds(to_seconds(fill) * static_cast<double>(laps)), stream + fill / steps);
    // The first slice may share the busiest link with others, which the fill leaves out.
    return std::max(fill + from_seconds(to_seconds(stream) * tail), stream);
  }
};

/// One GPU's part in a call.
struct CclKernel {
  CclProtocol protocol = CclProtocol::simple;
  CclPipeline pipeline{};
  std::vector<CclFlow> flows{};
  /// The fill without the network, and the latencies in it.
  Time fill{};
  Time latency{};
  /// For how long it occupies its own channels, the GPU's links, and its proxy with the peers of its sends.
  Time channel_time{};
  Time link_time{};
  Time proxy_time{};
  /// The share of a NIC's link that it can fill.
  double nic_efficiency = 1;
  bool is_adaptive = true;
  /// Its flows are a sample, and carry the bytes of the others too.
  bool is_sampled = false;
  std::vector<CclReduction> to_switches{};
};

/// With the protocol's flags.
inline Bytes with_flags(CclProtocol protocol, Bytes data) {
  if (protocol == CclProtocol::simple) return data;
  return protocol == CclProtocol::ll ? data * 2 : data + data / 15;
}

}  // namespace fabrisim
