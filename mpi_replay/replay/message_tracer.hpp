#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "models/context.hpp"
#include "models/placement/slots.hpp"
#include "protocols/message_trace.hpp"

namespace fabrisim {

/// Follows one message through the library, the nodes and the network, and keeps each step. The run must have one
/// partition, so that this one observer hears of them all.
///
/// The library marks the message and reports its steps. Each transfer that it starts reaches the node and the network
/// within the same call, which is how the tracer learns the network's number for it, and so knows its packets.
class MessageTracer final : public PacketObserver {
 public:
  /// Throws InputError unless the job has both of the message's ranks.
  MessageTracer(const Context& context, MessageName name, const Placement& placement);

  /// At the end of the run. Throws InputError if there was no such message.
  [[nodiscard]] MessageTrace trace() const;

  bool follows(RankId from, RankId to, const SentMessage& message) override;
  void on_library_step(const LibraryStep& step) override;
  void on_local_transfer(Device device) override;
  void on_network_send(std::uint32_t id, const Message& message) override;
  void on_network_delivery(std::uint32_t id) override;
  void on_forward(PortId input, const Packet& packet, Time ready) override;
  void on_transmit(PortId link, const Packet& packet, Time end) override;
  void on_receive(const Packet& packet) override;
  void on_whole_departure(std::uint32_t id, Time time) override;
  void on_whole_arrival(std::uint32_t id) override;

 private:
  /// One of the message's transfers that is in the network.
  struct InNetwork {
    std::size_t transfer;
    NicId from;
    NicId to;
    Time since;
    std::int64_t packets_sent = 0;
  };

  [[nodiscard]] InNetwork* find(const Packet& packet);
  [[nodiscard]] std::optional<std::int64_t> number_if_followed(const Packet& packet, const InNetwork& flight) const;
  [[nodiscard]] std::size_t end_transfer(const TracedTransfer& ended);
  TraceStep& add(TraceStep::Kind kind, RankId rank, std::optional<std::size_t> transfer);

  const Machine& machine_;
  const Wiring& wiring_;
  const Engine& engine_;
  const Placement& placement_;
  MessageTrace trace_;
  /// So far, from the message's sender to its receiver; and all the ranks that its sender has sent to.
  std::int64_t sent_ = 0;
  std::set<RankId> receivers_;
  /// The transfer that the library is handing to the node, and the one that the network is handing back.
  std::optional<std::size_t> starting_;
  std::optional<std::size_t> delivering_;
  std::vector<std::size_t> within_node_;
  std::map<std::uint32_t, InNetwork> in_network_;
  /// Of the packet that a switch is about to transmit.
  PortId input_ = no_port;
  Time ready_;
};

}  // namespace fabrisim
