#pragma once

#include <vector>

#include "protocols/mpi/channel.hpp"
#include "protocols/mpi/gpu_paths.hpp"
#include "protocols/mpi/matching.hpp"
#include "protocols/mpi/queue_watch.hpp"

namespace fabrisim {

struct Send {
  MatchKey key;
  Bytes bytes;
  SendMode mode = SendMode::standard;
  Buffer buffer{};
  bool has_request = false;
  /// Inside a collective: the real algorithm makes a blocking send here.
  bool blocks_in_collective = false;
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

/// Point-to-point messages of every rank; docs/mpi.md has each protocol's sequence. Each `done` is called as a task of
/// its rank's core, and never from within the call. The sending side is in sending.cpp, the receiving in receiving.cpp.
class Messenger : public Pinned {
 public:
  Messenger(const JobContext& job, bool wildcards);

  void send(const Send& send, Callback done);
  void receive(const MatchKey& key, Callback done, Buffer buffer = {});
  /// Waits for a message that fits, and leaves it for a receive.
  void probe(const MatchKey& key, Callback done);

  [[nodiscard]] std::int64_t messages_in_flight() const { return channel_.messages_in_flight(); }
  [[nodiscard]] QueuePeaks peaks(RankId rank) const { return queues_[rank].peaks; }
  [[nodiscard]] std::vector<Unfinished> unfinished() const;
  [[nodiscard]] std::vector<Unfinished> unreceived() const;

 private:
  enum class Kind : std::uint8_t {
    // To the receiver. Of a segmented message only the last segment, which is `eager`, is matched.
    segment,
    eager,
    request,
    /// Follows a request. The rest of the data comes after it, so only its time on the wire matters.
    first_part,
    data,
    finish,
    /// From the receiver to itself: a copy between GPUs has ended, or it is time to ask again for dropped data.
    copied,
    retry,
    request_again,
    // To the sender.
    reply,
    resend,
    acknowledgement,
  };
  struct Header {
    MatchKey key;
    Bytes bytes;
    Time started;
    /// Handles that the other side hands back. An eager message has one only if it wants an acknowledgement.
    Slot send = no_slot;
    Slot receive = no_slot;
    std::uint16_t switches = 0;
    Kind kind = Kind::eager;
    Protocol protocol = Protocol::eager;
    GpuPath gpu = GpuPath::none;
    /// A NIC or a GPU sees to the whole exchange.
    bool triggered = false;
    bool dropped = false;
  };
  struct Sending {
    Header header;
    Callback done;
    SendMode mode;
    /// Departures or answers to wait for.
    std::uint32_t parts_left = 1;
  };
  struct Receiving {
    MatchKey key;
    Callback done;
    Buffer buffer;
    bool probe = false;
    std::uint32_t ticket = 0;
    std::uint32_t parts_left = 0;
    std::uint16_t switches = 0;
  };
  struct Held {
    Header header;
    std::uint32_t ticket;
  };
  struct Queues {
    QueueWatch posted;
    QueueWatch unexpected;
    Bytes bytes;
    std::int64_t buffers = 0;
    QueuePeaks peaks;
  };
  using Action = void (Messenger::*)(const Header&);
  struct Deferred {
    Header header;
    Action action;
  };

  [[nodiscard]] bool is_local(const Header& header) const {
    return job_.share_a_node(header.key.source, header.key.receiver);
  }
  [[nodiscard]] const PathCosts& costs(const Header& header) const {
    return is_local(header) ? library_.local : library_.remote;
  }
  /// Whether the data is copied through buffers on both sides.
  [[nodiscard]] bool is_buffered(const Header& header) const;
  [[nodiscard]] bool needs_core(const Header& header) const;
  [[nodiscard]] RendezvousSpec::Kind rendezvous_kind(const Header& header) const;
  [[nodiscard]] Protocol protocol_of(const Send& send, const Header& header) const;
  /// The length of each segment but the last.
  [[nodiscard]] Bytes segment(const Header& header) const;
  [[nodiscard]] std::int64_t segments(const Header& header) const;
  /// Of rendezvous data, what goes with the request.
  [[nodiscard]] Bytes first_part(const Header& header) const;
  /// What a receiver must keep of a message that comes before its receive.
  [[nodiscard]] Bytes early_data(const Header& header) const;
  [[nodiscard]] std::uint32_t rails(const Header& header) const;
  [[nodiscard]] Time registration(const Header& header) const;
  /// Work that ends in a copy to or from the library's buffers.
  [[nodiscard]] Task buffering(const Header& header, Callback then, Time cost, Bytes copy) const;
  [[nodiscard]] Time packing(Buffer buffer, Bytes bytes) const;
  /// Acts after the rank's core has done the work; at once if there is none and no core is needed.
  void after(RankId rank, Task work, const Header& header, Action action);
  void warm(const Header& header, Callback departed) const;
  void run_deferred(Slot slot);
  void to_receiver(Header header, Kind kind, Bytes bytes = {}, Callback departed = {});
  void to_sender(Header header, Kind kind);
  void on_arrival(Header header, std::uint32_t switches);

  void send_segment(Slot slot);
  void start_send(Slot slot);
  void on_reply(const Header& header);
  void send_data(const Header& header);
  void part_sent(Slot slot);

  void match(const Header& header);
  void hold(Header header, const Task& work);
  [[nodiscard]] Time search_cost(const Header& header, std::uint32_t entries) const;
  void accept(Header header, Slot receive, Task work);
  void answer_request(const Header& header);
  void on_part(const Header& header);
  void finish_rendezvous(const Header& header);
  void finish_receive(const Header& header, Task work);
  void count_arrival(const Header& header);

  const JobContext& job_;
  const Library& library_;
  Channel channel_;
  GpuTransfers gpu_;
  Matching matching_;
  Pool<Sending> sends_;
  Pool<Receiving> receives_;
  Pool<Held> unexpected_;
  Pool<Deferred> deferred_;
  PartitionArray<Queues> queues_;  // by rank
};

}  // namespace fabrisim
