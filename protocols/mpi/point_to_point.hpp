#pragma once

#include <vector>

#include "protocols/communication_library.hpp"
#include "protocols/message_trace.hpp"
#include "protocols/mpi/channel.hpp"
#include "protocols/mpi/gpu_path.hpp"
#include "protocols/mpi/match_queue_order.hpp"
#include "protocols/mpi/matching.hpp"

namespace fabrisim {

/// MPI's point-to-point protocols, for every rank of a job. By its size, a message is sent eagerly, whole or in
/// segments, or by rendezvous: a request to send (RTS) is matched first, and then the sender sends or writes the data,
/// or the receiver reads it. These are the protocols of MPICH, Open MPI, UCX and libfabric's RxM. The profile (Library)
/// has the thresholds and costs, and docs/mpi.md each protocol's sequence.
///
/// Limits: there are no credits between ranks, so a sender never waits for the receiver's buffers; what finds no room
/// is dropped and sent again. Registration costs the same each time. Rendezvous data is not pipelined.
///
/// The public functions are as in CommunicationLibrary. The sender's side is in sending.cpp, and the receiver's in
/// receiving.cpp.
class PointToPoint : public Pinned {
 public:
  /// Without `wildcards`, no receive may have one.
  PointToPoint(const JobContext& job, bool wildcards);

  void send(const Send& send, Callback done);
  void receive(const MatchKey& key, Buffer buffer, Callback done);
  void probe(const MatchKey& key, Callback done);

  [[nodiscard]] QueuePeaks peaks(RankId rank) const { return queues_[rank].peaks; }
  std::uint32_t take_longest_queue() { return std::exchange(longest_queue_, 0); }
  [[nodiscard]] std::vector<Unfinished> unfinished() const;
  [[nodiscard]] std::vector<Unfinished> unreceived() const;

 private:
  /// What a header announces, like a packet type of MPICH's CH3.
  enum class Type : std::uint8_t {
    // From the sender to the receiver.

    /// An eager message's segments but the last. They are not matched.
    segment,
    /// A whole eager message, or its last segment.
    eager,
    request_to_send,
    /// Rendezvous data that follows the request at once. The rest comes later, so only its time on the wire matters.
    first_fragment,
    /// Rendezvous data on one rail, or eager data that is sent again.
    data,
    /// The sender has written all the data (FIN), or its NIC has read a rail's from memory.
    finish,
    /// Rendezvous data that the receiver fetched over a GPU link.
    gpu_copy,
    /// Notices that the sender's NIC has begun to read long eager data from memory, and has read it all.
    reading_eager,
    read_eager,

    // The receiver's timers, for a message that it had no room for.

    retry_data,
    retry_request,

    // From the receiver to the sender.

    /// Or, where the receiver reads the data, its NIC's read request.
    clear_to_send,
    /// Asks for dropped eager data.
    resend,
    /// Eager data has arrived, a synchronous send was matched, or the receiver has read all the data.
    acknowledgement,
  };
  /// Travels with each of the protocol's messages, and says all that either side needs to know.
  struct Header {
    MatchKey key;
    /// Of the program's whole message.
    Bytes bytes;
    Time started;
    /// Each side's request, which the other side hands back. An eager message names its send only if it wants an
    /// acknowledgement.
    Slot send = no_slot;
    Slot receive = no_slot;
    /// How many it crossed, for the statistics.
    std::uint16_t switches = 0;
    Type type = Type::eager;
    Protocol protocol = Protocol::eager;
    GpuPath gpu = GpuPath::none;
    /// A GPU started it, and the NICs and GPUs see to the whole exchange.
    bool triggered : 1 = false;
    /// It came unexpected, and the receiver had no room for its data.
    bool dropped : 1 = false;
    /// An observer follows it, and is told of each step.
    bool followed : 1 = false;
    /// Its acknowledgement comes from the receiver's NIC, and does not wait for a match.
    bool acknowledged_on_arrival : 1 = false;
    /// As in Buffer.
    bool is_put : 1 = false;
  };
  struct SendRequest {
    Header header;
    Callback done;
    SendMode mode;
    /// The DMA of its eager data has begun.
    bool is_reading = false;
    /// Departures or acknowledgements to wait for, like MPICH's completion counter.
    std::uint32_t completions_left = 1;
  };
  /// A receive or a probe.
  struct ReceiveRequest {
    MatchKey key;
    Callback done;
    Buffer buffer;
    bool probe = false;
    /// Its place in the rank's `posted` queue.
    std::uint32_t ticket = 0;
    /// Arrivals to wait for once it is matched: on each rail the data and each end's DMA, and perhaps a `finish`.
    std::uint32_t completions_left = 0;
    std::uint16_t switches = 0;
  };
  struct UnexpectedMessage {
    Header header;
    /// Its place in the rank's `unexpected` queue.
    std::uint32_t ticket;
  };
  /// What one rank's match queues hold. Their entries are in `matching_`.
  struct Queues {
    MatchQueueOrder posted;
    MatchQueueOrder unexpected;
    /// The room that unexpected data takes.
    Bytes bytes;
    std::int64_t buffers = 0;
    QueuePeaks peaks;
  };
  struct ReportedCompletion {
    LibraryStep step;
    Callback done;
  };
  using Action = void (PointToPoint::*)(const Header&);
  /// Long eager messages that one rank started to another at one time, until both nodes' DMA is done.
  struct EagerDma {
    std::uint32_t left = 0;
    /// The ends of their receives.
    std::vector<std::pair<Header, Task>> waiting;
  };
  /// A protocol's next step, which waits for a task to end.
  struct Continuation {
    Header header;
    Action action;
  };

  // What follows from a header and the profile.

  [[nodiscard]] bool is_local(const Header& header) const {
    return job_.share_a_node(header.key.source, header.key.receiver);
  }
  [[nodiscard]] const PathCosts& costs(const Header& header) const {
    return is_local(header) ? library_.local : library_.remote;
  }
  /// Whether the data is copied through the library's buffers on both sides.
  [[nodiscard]] bool is_buffered(const Header& header) const;
  /// Whether matching and handshakes are a core's work, and not the NIC's.
  [[nodiscard]] bool needs_core(const Header& header) const;
  [[nodiscard]] RendezvousSpec::Kind rendezvous_kind(const Header& header) const;
  [[nodiscard]] Protocol protocol_of(const Send& send, const Header& header) const;
  /// Of each segment but the last.
  [[nodiscard]] Bytes segment_size(const Header& header) const;
  [[nodiscard]] std::int64_t segment_count(const Header& header) const;
  [[nodiscard]] Bytes last_segment_size(const Header& header) const;
  /// How much rendezvous data goes with the request to send.
  [[nodiscard]] Bytes first_fragment(const Header& header) const;
  /// What a receiver must keep of a message that comes before its receive.
  [[nodiscard]] Bytes unexpected_bytes(const Header& header) const;
  [[nodiscard]] std::uint32_t rails(const Header& header) const;
  /// The rendezvous data that goes by one rail.
  [[nodiscard]] ChannelMessage stripe(const Header& header, std::uint32_t rail, std::uint32_t rails) const;
  /// Whether that data takes the nodes' resources on its way to and from the NICs.
  [[nodiscard]] bool needs_dma(const Header& header) const;
  /// Whether it is eager data that does. Up to 32 KiB, the profile's costs for a message include that.
  [[nodiscard]] bool has_eager_dma(const Header& header) const {
    return header.bytes > kibibytes(32) && header.protocol != Protocol::rendezvous && needs_dma(header);
  }

  // Costs.

  [[nodiscard]] Time send_overhead(const Send& send, const Header& header) const;
  [[nodiscard]] Time registration_time(const Header& header) const;
  /// At one end: to pack or unpack the data, and to get it out of or into GPU memory.
  [[nodiscard]] Time buffer_access_time(const Header& header, RankId rank, Buffer buffer, bool reads) const;
  /// To search a match queue past so many entries.
  [[nodiscard]] Time search_cost(const Header& header, std::uint32_t entries) const;
  /// A copy to or from the library's buffers.
  [[nodiscard]] MemoryCopy buffer_copy(const Header& header, Bytes bytes) const {
    return job_.nodes.resources().copy_at(bytes, costs(header).buffer_bandwidth);
  }
  /// The receiver's copy out of them.
  [[nodiscard]] MemoryCopy received_copy(const Header& header, Bytes bytes) const {
    if (bytes.zero() || !is_local(header)) return buffer_copy(header, bytes);
    return job_.nodes.resources().copy_between(header.key.source, header.key.receiver, bytes,
                                               library_.local.buffer_bandwidth);
  }

  // Tasks and transfers.

  /// Who starts the send and completes the receive: the GPU's stream if it is triggered, or else the core.
  [[nodiscard]] Executor& caller(const Header& header) const;
  /// Takes the protocol's next step once `work` is done: on the rank's core, or on its NIC where that can do it.
  void schedule(RankId rank, Task work, const Header& header, Action action);
  Callback continuing(const Header& header, Action action) {
    return Callback::to<&PointToPoint::resume, &PointToPoint::prefetch_continuation>(
        this, continuations_.add({header, action}));
  }
  void resume(Slot continuation);
  /// Every transfer starts here.
  void transmit(const ChannelMessage& message, const Header& header, Callback departed = {}) {
    if (header.followed) report_transfer(header, TraceStep::Kind::transfer_start, message.bytes);
    channel_.send(message, header, departed);
  }
  void to_receiver(Header header, Type type, Bytes bytes = {}, Callback departed = {});
  /// By a notice, which is no packet.
  void notify_receiver(Header header, Type type);
  void to_sender(Header header, Type type);
  void note_if_handshake(const Header& header);
  void on_arrival(Header header, std::uint32_t switches);
  /// The Transport::Prefetcher.
  void prefetch_for(const Header& header, Callback departed) const;
  void prefetch_continuation(Slot slot) const { prefetch_for(continuations_[slot].header, {}); }
  void prefetch_send(Slot slot) const;
  void count_arrival(const Header& header);

  // Telling observers of a message that they follow, in reporting.cpp. For other messages these do nothing.

  void report(const Header& header, TraceStep::Kind kind, RankId rank) const {
    if (header.followed) job_.nodes.observers().notify<&Observer::on_library_step>(LibraryStep{kind, rank});
  }
  /// Returns a callback that reports the step, and then calls `done`.
  Callback reporting(const Header& header, TraceStep::Kind kind, RankId rank, Callback done) {
    return header.followed
               ? Callback::to<&PointToPoint::report_completion>(this, completions_.add({{kind, rank}, done}))
               : done;
  }
  void report_completion(Slot slot);
  /// For a followed message only: its transfer of the header's type starts or ends.
  void report_transfer(const Header& header, TraceStep::Kind kind, Bytes bytes = {}) const;

  // The sender's steps, in order.

  void send_segment(Slot slot);
  void start_send(Slot slot);
  void on_clear_to_send(const Header& header);
  void send_data(const Header& header);
  void after_reading(const Header& header);
  void count_send_completion(Slot slot);

  // The receiver's steps, in order.

  void match(const Header& header);
  void add_unexpected(Header header, const Task& work);
  void on_match(Header header, Slot receive, Task work);
  void answer_request_to_send(const Header& header);
  void count_receive_completion(const Header& header);
  void finish_rendezvous(const Header& header);
  void finish_receive(const Header& header, Task work);

  // The DMA of long eager data, in eager_dma.cpp. It runs beside the data, which keeps its order.

  void start_eager_read(Slot slot);
  void after_eager_read(const Header& header);
  void start_eager_write(const Header& header);
  void count_eager_dma(const Header& header);
  /// Keeps the receive's end for later, if its data is not yet in memory.
  bool awaits_eager_dma(const Header& header, const Task& work);

  const JobContext& job_;
  const Library& library_;
  /// Of one round over the mailboxes of a node's other ranks.
  Time polling_;
  Channel channel_;
  Matching matching_;
  Pool<SendRequest> sends_;
  Pool<ReceiveRequest> receives_;
  Pool<UnexpectedMessage> unexpected_;
  Pool<Continuation> continuations_;
  Pool<ReportedCompletion> completions_;
  HashMap<EagerDma> eager_dmas_;
  PartitionArray<Queues> queues_;  // by rank
  std::uint32_t longest_queue_ = 0;
};

}  // namespace fabrisim
