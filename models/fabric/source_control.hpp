#pragma once

#include <memory>

#include "models/machine/machine.hpp"
#include "models/routing/packet.hpp"

namespace fabrisim {

/// The congestion control of one connection, at its sender. This base never holds anything back.
class SourceControl : public Pinned {
 public:
  static constexpr Time until_feedback = time_limit;

  /// What the receiver says of some packets.
  struct Acknowledgement {
    Bytes bytes;
    bool marked = false;
    /// Nothing if it was held back.
    std::optional<Time> round_trip;
  };

  /// From when the next packet of a flow may leave, with so much unacknowledged.
  [[nodiscard]] virtual Time ready_at(Time now, Bytes /*in_flight*/, std::uint32_t /*flow*/) { return now; }
  /// `in_flight` includes this packet, and `backlog` waits behind it.
  virtual void on_send(Time /*now*/, Bytes /*size*/, std::uint32_t /*flow*/, Bytes /*in_flight*/, Bytes /*backlog*/,
                       TransportHeader& /*header*/) {}
  virtual void on_acknowledgement(Time /*now*/, const Acknowledgement& /*answer*/, Bytes /*in_flight*/) {}
  virtual void on_trim(Time /*now*/, Bytes /*size*/, Bytes /*in_flight*/) {}
  virtual void on_notification(Time /*now*/, std::uint32_t /*flow*/) {}
  virtual void on_grant(Bytes /*bytes*/) {}
  /// Whether a new one would do the same, so that an idle connection can be forgotten.
  [[nodiscard]] virtual bool is_at_rest() const { return true; }
};

/// Each law is in a file of its own. `flows` share the connection, and `link` is its sender's.
std::unique_ptr<SourceControl> make_rate_control(const CongestionControlSpec& spec, Bandwidth link,
                                                 std::uint32_t flows);
std::unique_ptr<SourceControl> make_nscc(const Machine& machine, Bandwidth link);
std::unique_ptr<SourceControl> make_rccc(const Machine& machine, Bandwidth link);

/// Ultra Ethernet's largest window: one and a half round trips at the link's rate, unless the machine sets another.
inline double largest_window(const Machine& machine, Bandwidth link, Time round_trip) {
  const Bytes given = machine.congestion_control.window;
  return std::max(machine.packet.full().real(),
                  given.zero() ? 1.5 * to_seconds(round_trip) * link.bytes_per_s : given.real());
}

}  // namespace fabrisim
