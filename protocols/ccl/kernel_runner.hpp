#pragma once

#include <memory>

#include "models/node/nodes.hpp"
#include "protocols/ccl/kernel.hpp"
#include "protocols/communication_library.hpp"
#include "protocols/message_counter.hpp"

namespace fabrisim {

/// Runs NCCL's kernels. A call starts once all its members have launched theirs, and the call before it on the same
/// queue has ended. Its flows then cross the network as real traffic, and take their turn on the GPUs' links. The first
/// member, its leader, hears how long each took, and tells all when the pipeline ends.
///
/// Limits: all members end together, although a real broadcast's root is done sooner. Kernels take nothing from the
/// computing beside them.
class KernelRunner : public Pinned {
 public:
  struct Launch {
    /// The same for all members, and for no other communicator or pair of ranks.
    std::uint64_t queue = 0;
    RankId rank = 0;
    RankId leader = 0;
    std::uint32_t members = 0;
    /// Members that disagree on the call differ in it.
    std::uint64_t signature = 0;
    std::shared_ptr<const CclKernel> kernel;
    /// By rail, for `CclKernel::to_switches`.
    std::span<const Offload::Group> switches;
    /// The call as a deadlock's report names it, with its `done`.
    Unfinished call;
    /// A send that is done before its receiver comes.
    bool is_buffered = false;
  };

  KernelRunner(Context& context, Nodes& nodes, const CclProfile& profile, MessageCounter& counter);

  void launch(Launch launch);

  /// Sent less received, which is right only when summed over the partitions.
  [[nodiscard]] std::int64_t notices_in_flight() const { return in_flight_; }
  /// The calls that have not ended.
  [[nodiscard]] std::vector<const Launch*> running() const;
  /// A pair of ranks for each call on which they disagreed.
  [[nodiscard]] const std::vector<Unfinished>& disagreements() const { return disagreements_; }

 private:
  /// Between a leader and its members. It is no real message, and takes only the engine's lookahead.
  struct Notice {
    enum class Kind : std::uint8_t { launched, start, started, arrived, end, end_all, buffered };
    struct Body {
      Kind kind = Kind::launched;
      std::uint8_t stage = 0;
      RankId from = 0;
      RankId to = 0;
      /// The member's kernel, and the leader's round.
      Slot kernel = no_slot;
      Slot round = no_slot;
      /// On launch: the call's place in its queue, and how many of the member's flows will arrive.
      std::uint32_t number = 0;
      std::uint32_t members = 0;
      std::uint32_t flows = 0;
      float slice_share = 0;
      std::uint64_t queue = 0;
      std::uint64_t signature = 0;
      /// On start: the member's share in the pipeline.
      Time fill{};
      Time latency{};
      Time gpu_stream{};
      Time nic_stream{};
      Time proxy{};
    } body;
    Path path;
    void fields(auto& pass) { pass(body, path); }
  };
  struct Posted {
    Notice notice;
    Time time;
    std::uint32_t sequence = 0;
    void fields(auto& pass) { pass(notice, time, sequence); }
  };
  struct Running {
    Launch launch;
    std::uint32_t number = 0;
    Slot round = no_slot;
    Time started{};
  };
  /// One call, as its leader knows it.
  struct Round {
    struct Member {
      RankId rank;
      Slot kernel;
    };
    struct Stage {
      Time hops;
      Time distance;
      std::int64_t flows = 0;
    };
    Notice::Body first;
    std::vector<Member> members{};
    CclPipeline pipeline{};
    std::uint32_t awaited = 0;
    bool is_on_one_node = true;
    /// That of the last launch, and then that of the start. The other leads to the last arrival.
    Path start{};
    Path last{};
    Notice::Body most{};
    Time network_stream{};
    std::vector<Stage> stages{};
  };
  struct Queue {
    /// The number of the call that starts next, unless one is running.
    std::uint32_t next = 0;
    bool is_running = false;
    Path end;
  };
  struct FlowHeader {
    Bytes bytes;
    Time started;
    RankId from = 0;
    RankId to = 0;
    RankId leader = 0;
    Slot round = no_slot;
    float slice_share = 0;
    std::uint8_t stage = 0;
    CclProtocol protocol = CclProtocol::simple;
    bool is_followed = false;
  };

  void post(Notice notice, Time time);
  /// To the leader, and at once if that is on the same node.
  void report(Notice notice);
  void on_event(const Event& event);
  void handle(const Notice& notice);

  // The leader's steps.

  void on_launched(const Notice& notice);
  void start_next(std::uint64_t queue_id);
  static void take_share(Round& round, const Notice::Body& share);
  void on_progress(const Notice& notice);
  void finish(Slot slot);
  [[nodiscard]] Path path_to_end(const Round& round) const;

  // A member's steps.

  /// Returns what the leader has to know.
  Notice::Body start(Slot slot, Slot round, Time time);
  void send(const Running& running, const CclFlow& flow);
  void on_flow(const FlowHeader& header, std::uint32_t switches);
  void after_switches(Slot slot);
  void end(Slot slot);
  /// A resource serves one kernel at a time. Returns how long after `earliest` it is free again.
  Time occupy(std::uint64_t resource, Time earliest, Time duration);

  Context& context_;
  Nodes& nodes_;
  const CclProfile& profile_;
  MessageCounter& counter_;
  EventKind event_;
  RecordKind record_;
  Nodes::Client client_;
  PartitionArray<std::uint32_t> notices_sent_;  // by rank
  Pool<Notice> notices_;
  Pool<Running> running_;
  Pool<Round> rounds_;
  HashMap<std::uint32_t> launches_;  // by queue and rank
  HashMap<Queue> queues_;
  HashMap<Slot> open_rounds_;  // by queue and number
  HashMap<Time> free_at_;
  std::vector<Unfinished> disagreements_;
  std::int64_t in_flight_ = 0;
};

}  // namespace fabrisim
