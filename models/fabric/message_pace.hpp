#pragma once

#include <array>

#include "models/context.hpp"

namespace fabrisim {

/// A NIC's limit on the rate of messages, like the gap of LogP (Culler et al., 1993). It spaces out each NIC's
/// messages, in each direction, by `nic.message_rate` or by what its DMA engine takes, whichever is longer. All network
/// models share it. The two directions do not slow each other.
class MessagePace {
 public:
  enum Way : std::uint8_t { sending, receiving };

  explicit MessagePace(const Context& context)
      : spec_(context.machine.nic),
        payload_(context.machine.packet.payload),
        gap_(spec_.message_rate.time_for(1)),
        nics_(context.by_nic<std::array<Pace, 2>>()) {}

  // What a message adds to the NICs' fixed latency, before its turn at each. These limit no rate.

  /// To hear of it from the host, to fetch it from there, and to store its first packet.
  [[nodiscard]] Time sending_latency(Bytes bytes, bool by_nic) const {
    return (by_nic ? Time() : spec_.host_latency) + (bytes > spec_.inline_send ? spec_.fetch_latency : Time()) +
           receiving_latency(bytes);
  }
  [[nodiscard]] Time receiving_latency(Bytes bytes) const {
    return bytes > spec_.inline_receive ? storing(bytes) : Time();
  }

  /// Reserves the NIC's next turn from `earliest` on, and returns when that is.
  Time take_turn(NicId nic, Way way, Time earliest, Bytes bytes) {
    Pace& pace = nics_[nic][way];
    const Time turn = std::max(earliest, pace.next_turn);
    const Time gap = bytes > spec_.inline_receive ? std::max(gap_, spec_.dma_overhead + storing(bytes)) : gap_;
    pace = {turn + gap, pace.busy + gap};
    return turn;
  }

  void prefetch_nic(NicId nic) const { prefetch_line(&nics_[nic]); }

  /// The longest that one NIC was occupied with sending, or with receiving.
  [[nodiscard]] Time busiest() const {
    Time most;
    nics_.each([&](NicId nic) { most = std::max({most, nics_[nic][sending].busy, nics_[nic][receiving].busy}); });
    return most;
  }

 private:
  struct Pace {
    Time next_turn;
    Time busy;
  };

  [[nodiscard]] Time storing(Bytes bytes) const {
    return spec_.dma_bandwidth ? std::min(bytes, payload_) / *spec_.dma_bandwidth : Time();
  }

  NicSpec spec_;
  Bytes payload_;
  Time gap_;
  PartitionArray<std::array<Pace, 2>> nics_;
};

}  // namespace fabrisim
