#pragma once

#include <functional>

#include "models/fabric/links.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// Endpoint congestion control. HPE documents that Slingshot follows the packets between each pair of endpoints and
/// slows only the sources of a hot spot (see also De Sensi et al., 2020), but not how; this is one way to do that.
///
/// Each pair of NICs has a window of bytes in flight. The last switch acknowledges each packet with the backlog on the
/// receiver's link. Above a threshold the window shrinks, and from one packet down the source also pauses. So the
/// excess waits at the sources, and the buffers between stay free for others.
///
/// A burst comes faster than any window can shrink, and Slingshot holds it back hop by hop, flow by flow. Here the last
/// switch takes in what waits for a hot spot without keeping its input's credits, which spares other flows likewise.
///
/// Limits: the control law and its constants are assumed. Acknowledgements take time but no bandwidth. Congestion in
/// the middle of the fabric is left to adaptive routing.
class EndpointControl : public Pinned {
 public:
  EndpointControl(const Machine& machine, const CongestionControlSpec& spec, Engine& engine);

  /// Sets who is called when a pair that was refused may send again.
  void on_reopening(std::function<void(NicId from, NicId to)> listener) { listener_ = std::move(listener); }

  /// The most that a pair may have in flight.
  [[nodiscard]] Bytes window() const { return Bytes(static_cast<std::int64_t>(most_window_)); }

  /// At the source: counts a packet as in flight, unless its pair has to wait.
  bool admit(NicId from, NicId to, Bytes bytes);
  /// The same for a packet that cannot wait.
  void force(NicId from, NicId to, Bytes bytes) { pair_of(from, to).in_flight += std::max(bytes, Bytes(1)); }
  /// Whether what now joins the queue of an output is such a burst.
  [[nodiscard]] bool isolates(const Output& output) const {
    return output.to_nic && output.load.real() > 2 * threshold_;
  }
  /// At the last switch, once the packet has been put on the receiver's link.
  void acknowledge(const Packet& packet, Bytes room, Output& output);

 private:
  friend class FabricBatches;

  struct Pair {
    Bytes in_flight;
    double window = 0;
    Time pause;
    bool refused = false;
  };
  struct Acknowledgement {
    NicId from;
    NicId to;
    std::uint32_t bytes;
    float backlog;
    /// A train pauses for all the packets that it stands for.
    std::uint32_t on_wire;
  };

  Pair& pair_of(NicId from, NicId to) {
    return pairs_.try_emplace(pack(from, to), Pair{Bytes(), most_window_, Time()}).first.value();
  }
  void on_acknowledgement(const Event& event);
  void on_release(const Event& event);
  void adjust(Pair& pair, const Acknowledgement& ack) const;
  void release(const Acknowledgement& ack);

  const Machine& machine_;
  Engine& engine_;
  double threshold_;
  Time hop_back_;
  double most_window_;
  double least_window_;
  EventKind acknowledgement_;
  EventKind release_;
  std::function<void(NicId, NicId)> listener_;
  HashMap<Pair> pairs_;
};

}  // namespace fabrisim
