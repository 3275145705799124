#pragma once

#include "models/network/fabric.hpp"
#include "models/network/message_pace.hpp"
#include "models/network/transport.hpp"

namespace fabrisim {

/// Messages over the packet fabric. An envelope goes ahead as a record of its own, and stays unseen until the
/// message's packets are in. Envelopes arrive in the order of sending, which is how a stream's order is known
/// without keeping sequence numbers for every peer.
class PacketTransport final : public Transport {
 public:
  PacketTransport(const Machine& machine, Engine& engine, std::uint64_t seed, const Sharing& sharing = {});

  void send(const Message& wanted, Callback departed) override;
  [[nodiscard]] NetworkCounters counters() const override;
  Fabric& fabric() { return fabric_; }

 private:
  struct Inbound {
    Message message;
    std::int64_t packets_left = 0;
    /// The stream's next message.
    Slot follower = no_slot;
    std::uint16_t switches = 0;
    bool complete = false;
    bool follows_another = false;
  };
  void on_envelope(const Event& event);
  void on_send_turn(const Event& event);
  void on_receive_turn(const Event& event);
  void on_packet(const Packet& packet);
  void complete(Slot slot);

  const Machine& machine_;
  const Wiring& wiring_;
  PacketSpec packet_;
  Engine& engine_;
  Fabric fabric_;
  EventKind envelope_;
  EventKind send_turn_;
  EventKind receive_turn_;
  std::vector<std::uint32_t> messages_sent_;  // by node
  MessagePace pace_;
  Pool<Inbound> inbound_;
  HashMap<Slot> arriving_;  // by sending NIC and message number
  HashMap<Slot> last_of_stream_;
};

}  // namespace fabrisim
