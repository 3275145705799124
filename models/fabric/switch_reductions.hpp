#pragma once

#include "models/fabric/nics.hpp"
#include "models/fabric/switches.hpp"
#include "models/routing/reduction_tree.hpp"

namespace fabrisim {

/// One NIC's part in one reduction.
struct ReductionShare {
  const ReductionTree* tree = nullptr;
  /// The members alone share it.
  std::uint64_t round = 0;
  NicId nic = 0;
  Bytes bytes;
  /// Up the tree and down again.
  Time round_trip;
  bool cross_traffic = false;
  Callback done;
};

/// Reductions that the switches carry out, as with SHARP (Graham et al., 2016) and on Blue Gene/Q (Chen et al., 2011).
/// A switch passes a packet up its tree once every child has sent the same one, and the root's result is copied down
/// again. These packets queue with all others. A NIC keeps a window of them under way, so the switches hold little.
///
/// Limits: a switch reduces at its links' rate, and always has room. The packets are never marked or trimmed.
class SwitchReductions : public Pinned {
 public:
  SwitchReductions(Context& context, Links& links, Switches& switches, Nics& nics, std::int64_t longest_train);

  /// Call it from an event of the NIC's node. `done` is called when all the result is there.
  void join(const ReductionShare& share);
  /// In packets.
  [[nodiscard]] std::int64_t longest_train_sent() const { return longest_sent_; }

 private:
  /// Tells a switch its place in a tree.
  struct Setup {
    std::uint64_t key = 0;
    PortId parent = no_port;
    std::vector<PortId> children;
    void fields(auto& pass) { pass(key, parent, children); }
  };
  /// A round in one switch.
  struct Gathering {
    /// By child, its packets that have not been passed on.
    std::vector<std::int64_t> held;
    std::size_t children_ready = 0;
  };
  struct Member {
    ReductionShare share;
    /// The data in each packet or train.
    Bytes segment;
    std::int64_t sent = 0;
    std::int64_t received = 0;
    std::int64_t segments = 0;
  };

  void announce(const ReductionShare& share);
  void send_next(Member& member);
  void on_arrival(const Event& event);
  void at_switch(const Event& event, const Packet& packet);
  /// A packet has spent `offload.hop_latency` in a switch. The event names the port that it came in by.
  void on_reduced(const Event& event);
  /// Counts a child's packet, and returns whether every child has now sent it.
  bool gather(std::uint64_t key, std::size_t child, std::size_t children);

  Context& context_;
  Switches& switches_;
  Nics& nics_;
  std::int64_t longest_train_;
  std::int64_t longest_sent_ = 1;
  RecordKind setup_;
  EventKind reduced_;
  HashMap<Setup> places_;    // by tree and switch
  HashMap<bool> announced_;  // likewise, by this partition
  HashMap<Gathering> gatherings_;
  Pool<Member> members_;
  HashMap<Slot> member_of_;
};

}  // namespace fabrisim
