#pragma once

#include "protocols/mpi/job_context.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// One message of a protocol, as the library sees it.
struct ChannelMessage {
  RankId from = 0;
  RankId to = 0;
  /// Of data, without the library's header.
  Bytes bytes{};
  /// Rendezvous data or the like: it may overtake other messages, and has a routing threshold of its own.
  bool bulk = false;
  /// It only moves the protocol on.
  bool control = false;
  /// At each end, it goes by the NIC this many after the rank's own.
  std::uint32_t rail = 0;
  /// Where the data is, at both ends.
  Device device = Device::core;
  /// A NIC starts it by itself.
  bool by_nic = false;
  MessageRole role = MessageRole::usual;
};

/// The bottom of the MPI library, like a channel in MPICH's CH3: it makes a Transfer of each message of one protocol.
/// It adds the library's header, chooses NICs and routing, and keeps track of connections. The protocol's own header is
/// any plain value that fits an Envelope, and is handed to its `receiver` on arrival.
class Channel : public Pinned {
 public:
  Channel(const JobContext& job, Transport::Receiver receiver, Transport::Prefetcher prefetcher = {})
      : job_(job), client_(job.nodes.add_client(std::move(receiver), std::move(prefetcher))) {}

  /// `departed` is called once the message has left the node, or at once if it stays there.
  template <class Header>
  void send(const ChannelMessage& message, const Header& header, Callback departed = {}) {
    job_.nodes.send(client_, transfer_of(message), envelope_of(header), departed);
  }

  void prefetch_send(RankId from, RankId to) const { job_.nodes.prefetch_send(client_, from, to); }

  /// Starts the DMA for a message between nodes: its sender's if it `reads`, else its receiver's.
  void start_dma(const ChannelMessage& message, bool reads, Callback done) {
    job_.nodes.start_dma(end_of(message, reads), reads, message.bytes, done);
  }
  [[nodiscard]] Endpoint end_of(const ChannelMessage& message, bool at_sender) const {
    const Transfer transfer = transfer_of(message);
    return at_sender ? transfer.from : transfer.to;
  }

  /// Hands a header back to `rank` itself after `delay`, which the critical path owes to `cause`.
  template <class Header>
  void set_timer(RankId rank, const Header& header, Time delay, Cause cause) {
    job_.nodes.deliver_after(client_, rank, envelope_of(header), delay, cause);
  }

  /// How many NICs data of this size is striped over.
  [[nodiscard]] std::uint32_t rails(RankId from, RankId to, Bytes bytes) const;
  /// Connects two ranks on demand. Returns the time that this takes, which is 0 after their first message.
  Time connect(RankId from, RankId to);

 private:
  template <class Header>
  static Envelope envelope_of(const Header& header) {
    Envelope envelope;
    envelope.put(header);
    return envelope;
  }
  [[nodiscard]] Transfer transfer_of(const ChannelMessage& message) const;
  [[nodiscard]] std::vector<std::uint32_t> usable_nics(RankId rank) const;
  [[nodiscard]] NicId nic_on_rail(const Endpoint& endpoint, std::uint32_t rail) const;

  const JobContext& job_;
  Nodes::Client client_;
  HashMap<bool> connected_;  // by pair of ranks
};

}  // namespace fabrisim
