#pragma once

#include <vector>

#include "models/network/transport.hpp"
#include "models/node/cores.hpp"
#include "protocols/library.hpp"
#include "protocols/matching.hpp"
#include "sim/histogram.hpp"

namespace fabrisim {

struct Send {
  MatchKey key;
  Bytes bytes;
  SendMode mode = SendMode::standard;
};

/// Counts of the messages that carry data, in collectives too.
struct MessageStatistics {
  std::array<std::int64_t, protocol_names.size()> by_protocol{};
  /// Switches crossed by the first data packet.
  Tally hops;
  /// From the send call until the last byte has arrived.
  TimeHistogram latency;
  Bytes unexpected_peak;
  RankId unexpected_peak_rank = 0;
  /// A sum of hashes of every arrival, so that their order does not matter.
  std::uint64_t digest = 0;
};

/// A send or receive that has not completed, or a message that has not been received.
struct Unfinished {
  MatchKey key;
  Bytes bytes;
  bool is_send = false;
  /// It waits only because it is larger than the eager limit.
  bool over_eager_limit = false;
  Callback done;
};

/// Point-to-point messages of every rank. Eager: the data goes at once, and waits at the receiver if it is early.
/// Rendezvous: a request, a reply once a receive has matched it, then the data. The library makes progress even
/// while a rank computes. Each `done` is called as a task of its rank's core, and never from within the call.
class Messenger : public Pinned {
 public:
  struct Parts {
    const Machine& machine;
    const Library& library;
    const Placement& placement;
    Engine& engine;
    Transport& transport;
  };

  Messenger(Parts parts, Cores& cores, bool wildcards);

  void send(const Send& send, Callback done);
  void receive(const MatchKey& key, Callback done);
  /// Waits for a message that fits, and leaves it for a receive.
  void probe(const MatchKey& key, Callback done);

  [[nodiscard]] bool has_messages_in_flight() const { return in_flight_ > 0; }
  [[nodiscard]] MessageStatistics statistics() const;
  [[nodiscard]] std::vector<Unfinished> unfinished() const;
  [[nodiscard]] std::vector<Unfinished> unreceived() const;

 private:
  enum class Kind : std::uint8_t { eager, request, reply, data, acknowledgement };
  struct Header {
    MatchKey key;
    Bytes bytes;
    Time started;
    /// Handles that the other side hands back. An eager message has one only if it wants an acknowledgement.
    Slot send = no_slot;
    Slot receive = no_slot;
    Kind kind = Kind::eager;
  };
  struct Sending {
    Header header;
    SendMode mode;
    Callback done;
  };
  struct Receiving {
    MatchKey key;
    Callback done;
    bool probe;
  };
  struct UnexpectedBytes {
    Bytes now;
    Bytes peak;
  };

  [[nodiscard]] bool is_local(const MatchKey& key) const;
  void start_send(Slot slot);
  void send_data(Slot slot);
  void finish_send(Slot slot);
  void transmit(const Header& header, Callback departed);
  void on_local_arrival(const Event& event);
  void on_arrival(const Header& header, std::uint32_t switches);
  void count_arrival(const Header& header, std::uint32_t switches);
  void match(const Header& header);
  void accept(Header header, Slot receive);
  void finish_receive(Slot slot);

  Parts parts_;
  Cores& cores_;
  std::uint8_t job_;
  std::int64_t in_flight_ = 0;
  EventKind local_arrival_;
  Matching matching_;
  Pool<Sending> sends_;
  Pool<Receiving> receives_;
  Pool<Header> unexpected_;
  std::vector<UnexpectedBytes> unexpected_bytes_;  // by rank
  std::vector<std::uint32_t> local_messages_;      // by node
  MessageStatistics statistics_;
};

}  // namespace fabrisim
