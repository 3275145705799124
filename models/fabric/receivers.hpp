#pragma once

#include "models/fabric/grant_pacer.hpp"
#include "models/fabric/senders.hpp"

namespace fabrisim {

/// The receiving end of each connection. It answers with control packets, which cross the fabric like any other: an
/// acknowledgement for every 16 KiB and for each mark, a negative one for each trimmed packet, congestion
/// notifications, and grants of credit.
class Receivers : public Pinned {
 public:
  /// `send` has the packet's source transmit it.
  Receivers(const Context& context, std::function<void(const Packet&)> send);

  /// For data, whole or trimmed, that has reached its NIC.
  void on_packet(const Packet& packet);

 private:
  /// The packets of one connection that have not been acknowledged yet.
  struct Pending {
    Packet latest;
    /// As an acknowledgement of that packet has them.
    std::uint32_t bits = 0;
    Bytes bytes;
  };
  struct Pacing {
    GrantPacer pacer;
    bool has_timer = false;
    /// Whose answers the grants are like.
    Packet latest{};
  };

  void answer(const Packet& packet, TransportHeader header, std::uint32_t content = 0);
  void acknowledge(const Packet& packet);
  void flush(Pending& pending, bool is_prompt);
  void on_acknowledgement_timer(const Event& event);
  void notify(const Packet& packet);
  void pace(const Packet& packet);
  void set_grant_timer(NicId nic, Pacing& pacing);
  void on_grant_timer(const Event& event);

  const Context& context_;
  const Machine& machine_;
  std::function<void(const Packet&)> send_;
  EventKind acknowledgement_timer_;
  EventKind grant_timer_;
  /// By receiver and sender. Each has a timer, which ends it.
  HashMap<Pending> pending_;
  /// By flow.
  HashMap<Time> notified_;
  HashMap<std::unique_ptr<Pacing>> pacing_;  // by NIC
};

}  // namespace fabrisim
