#pragma once

#include <deque>

#include "models/context.hpp"
#include "models/fabric/message_pace.hpp"
#include "models/routing/reduction_tree.hpp"
#include "models/transport/transport.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// How a buffer for the switches is split among at most so many rails. No share is less than a packet.
struct RailShares {
  RailShares(Bytes all, const PacketSpec& packet, std::uint32_t most)
      : bytes(all),
        rails(static_cast<std::uint32_t>(std::clamp<std::int64_t>(all.count() / packet.payload.count(), 1, most))) {}

  [[nodiscard]] Bytes of(std::uint32_t rail) const { return bytes * (rail + 1) / rails - bytes * rail / rails; }

  Bytes bytes;
  std::uint32_t rails;
};

/// A job's collectives in the switches. Each node splits a large buffer among its NICs, and each of those has a tree of
/// its own. With packets, `SwitchReductions` moves the data. The other models take the time of idle trees.
///
/// Packets carry no critical path. So one member's node hears of every join, and tells all the path of the last.
class Offload : public Pinned {
 public:
  /// One communicator's trees, as its member nodes know them.
  struct Group {
    /// The unit that hears of the joins.
    UnitId top = 0;
    std::uint32_t members = 0;
    /// Where its trees start among this partition's, and how many there are.
    std::uint32_t first_tree = 0;
    std::uint32_t trees = 0;
    /// Up the deepest tree, and again down it.
    Time one_way;
    Bandwidth bandwidth;

    /// For members that may not use all their nodes' NICs: only the one that is so many places after their own.
    [[nodiscard]] Group on_one_nic(std::uint32_t turn) const {
      return {top, members, first_tree + turn % trees, 1, one_way, bandwidth};
    }
  };

  Offload(Context& context, Transport& transport, bool cross_traffic);

  /// `nics` has one of each member node. The first tree joins those, and each further one the nodes' next NICs.
  Group group_of(std::span<const NicId> nics);
  [[nodiscard]] NicId nic_of(const Group& group, NodeId node, std::uint32_t rail) const;
  /// `done` is called on the node once every member has joined the `round`, a number that they alone share.
  void join(const Group& group, std::uint64_t round, NodeId node, Bytes bytes, Callback done);

  /// Sent less received, which is right only when summed over the partitions.
  [[nodiscard]] std::int64_t messages_in_flight() const { return in_flight_; }
  [[nodiscard]] bool was_used() const { return used_; }

 private:
  struct Rail {
    ReductionTree tree;
    /// One of each member node, in order.
    std::vector<NicId> nics;
  };
  /// One member's share in a round.
  struct Joining {
    Group group;
    std::uint64_t round = 0;
    Bytes bytes;
    NodeId node = 0;
    std::uint32_t number = 0;
    /// Of its `Member`.
    Slot member = no_slot;
  };
  /// It is due when its path ends.
  struct Notice {
    enum class Stage : std::uint8_t { start, joined, result };
    Joining joining;
    Stage stage = Stage::start;
    Path path;
    void fields(auto& pass) { pass(joining, stage, path); }
  };
  struct Member {
    Callback done;
    /// The result's notice, and with packets each rail's data.
    std::uint32_t awaited = 1;
    /// Among the notices.
    Slot result = no_slot;
  };

  [[nodiscard]] bool are_joined(std::span<const NicId> nics) const;
  void add_rail(Group& group, std::vector<NicId> nics);
  [[nodiscard]] RailShares shares_of(const Joining& joining) const {
    return {joining.bytes, machine_.packet, joining.group.trees};
  }
  [[nodiscard]] Time on_wire(const Joining& joining) const;
  [[nodiscard]] UnitId unit_for(const Notice& notice) const;
  void send(const Notice& notice);
  void on_arrival(const Event& event);
  void start(const Joining& joining);
  void count_arrival(Slot slot);

  Context& context_;
  const Machine& machine_;
  SwitchReductions* reductions_;
  bool cross_traffic_;
  EventKind arrival_;
  RecordKind notice_;
  std::deque<Rail> rails_;
  Pool<Notice> notices_;
  Pool<Member> members_;
  HashMap<std::uint32_t> joins_;  // by node
  HashMap<Time> link_free_;       // by NIC
  std::optional<MessagePace> pace_;
  HashMap<std::vector<Joining>> rounds_;
  std::int64_t in_flight_ = 0;
  bool used_ = false;
};

}  // namespace fabrisim
