#pragma once

#include "protocols/job_parts.hpp"
#include "sim/hash_map.hpp"

namespace fabrisim {

struct Parcel {
  RankId from = 0;
  RankId to = 0;
  /// Without the library's header. Within a node it counts for nothing, since cores do the copying.
  Bytes bytes{};
  /// May overtake, and is routed as rendezvous data.
  bool bulk = false;
  /// Goes by the NIC this many after each rank's own.
  std::uint32_t rail = 0;
};

/// Takes one protocol's headers from rank to rank, through the network or within a node.
class Courier : public Pinned {
 public:
  Courier(const JobParts& parts, Transport::Receiver receiver);

  /// Within a node, `departed` is called at once.
  template <class Header>
  void send(const Parcel& parcel, const Header& header, Callback departed = {}) {
    Envelope envelope;
    envelope.put(header);
    send_envelope(parcel, envelope, departed);
  }

  /// Hands a header back to `rank` itself after `delay`.
  template <class Header>
  void remind(RankId rank, const Header& header, Time delay) {
    Envelope envelope;
    envelope.put(header);
    post(rank, envelope, delay);
  }

  /// How many NICs data of this size is spread over.
  [[nodiscard]] std::uint32_t rails(RankId from, RankId to, Bytes bytes) const;
  /// The time to connect, if these ranks have not yet.
  Time connect(RankId from, RankId to);
  [[nodiscard]] bool has_messages_in_flight() const { return in_flight_ > 0; }

 private:
  void send_envelope(const Parcel& parcel, const Envelope& envelope, Callback departed);
  void post(RankId rank, const Envelope& envelope, Time delay);
  void on_local_arrival(const Event& event);
  [[nodiscard]] std::vector<std::uint32_t> usable_nics(RankId rank) const;
  [[nodiscard]] NicId nic_of(RankId rank, std::uint32_t rail) const;

  const JobParts& parts_;
  Transport::Receiver receiver_;
  std::uint8_t client_;
  EventKind local_arrival_;
  std::vector<std::uint32_t> local_messages_;  // by rank
  HashMap<bool> connected_;
  std::int64_t in_flight_ = 0;
};

}  // namespace fabrisim
