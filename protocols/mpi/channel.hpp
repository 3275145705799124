#pragma once

#include "protocols/mpi/job_context.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

struct ChannelMessage {
  RankId from = 0;
  RankId to = 0;
  /// Without the library's header. Within a node it counts for nothing, since cores do the copying.
  Bytes bytes{};
  /// May overtake, and is routed as rendezvous data.
  bool bulk = false;
  /// Goes by the NIC this many after each rank's own.
  std::uint32_t rail = 0;
  /// It only moves the protocol on.
  bool control = false;
};

/// Takes one protocol's headers from rank to rank, through the network or within a node.
class Channel : public Pinned {
 public:
  Channel(const JobContext& job, Transport::Receiver receiver, Transport::Warmer warmer = {});

  /// Within a node, `departed` is called at once.
  template <class Header>
  void send(const ChannelMessage& message, const Header& header, Callback departed = {}) {
    Envelope envelope;
    envelope.put(header);
    send_envelope(message, envelope, departed);
  }

  /// Hands a header back to `rank` itself after `delay`.
  template <class Header>
  void remind(RankId rank, const Header& header, Time delay, Cause cause) {
    Envelope envelope;
    envelope.put(header);
    post(rank, envelope, delay, cause);
  }

  /// How many NICs data of this size is spread over.
  [[nodiscard]] std::uint32_t rails(RankId from, RankId to, Bytes bytes) const;
  /// The time to connect, if these ranks have not yet.
  Time connect(RankId from, RankId to);
  /// Sent less received, which is right only when summed over the partitions.
  [[nodiscard]] std::int64_t messages_in_flight() const { return in_flight_; }

 private:
  struct Local {
    Envelope envelope;
    Path path;
  };

  void send_envelope(const ChannelMessage& message, const Envelope& envelope, Callback departed);
  void post(RankId rank, const Envelope& envelope, Time delay, Cause cause);
  void on_local_arrival(const Event& event);
  [[nodiscard]] std::vector<std::uint32_t> usable_nics(RankId rank) const;
  [[nodiscard]] NicId nic_of(RankId rank, std::uint32_t rail) const;

  const JobContext& job_;
  Transport::Receiver receiver_;
  std::uint8_t client_;
  EventKind local_arrival_;
  PartitionArray<std::uint32_t> local_messages_;  // by rank
  Pool<Local> local_;
  HashMap<bool> connected_;
  std::int64_t in_flight_ = 0;
};

}  // namespace fabrisim
