#pragma once

#include "models/context.hpp"
#include "models/fabric/message_pace.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/engine/callback.hpp"

namespace fabrisim {

/// Collectives that the switches carry out, as on Blue Gene/Q (Chen et al., 2011) and with SHARP (Graham et al., 2016).
/// Data is reduced on its way up a tree and multicast down again, so each link carries it once.
///
/// Limits: the tree is a formula, not packets. It is taken to be as deep as the longest route from the group's first
/// NIC, and to have channels of its own: it meets only the same NICs' other trees, and its bytes are not counted on
/// links.
class Offload : public Pinned {
 public:
  /// The tree of one communicator. `top` is the unit that gathers its members' arrivals.
  struct Group {
    UnitId top = 0;
    std::uint32_t members = 0;
    /// Up the tree, and again down it.
    Time one_way;
    Bandwidth bandwidth;
  };

  explicit Offload(Context& context);

  [[nodiscard]] Group group_of(std::span<const NicId> nics) const;
  /// `done` is called on the NIC's node once every member has joined the `round`, a number that they alone share.
  void join(const Group& group, std::uint64_t round, NicId nic, Bytes bytes, Callback done);

  /// Sent less received, which is right only when summed over the partitions.
  [[nodiscard]] std::int64_t messages_in_flight() const { return in_flight_; }
  [[nodiscard]] bool was_used() const { return used_; }

 private:
  /// One member's share in a round.
  struct Joining {
    Group group;
    std::uint64_t round = 0;
    Bytes bytes;
    NodeId node = 0;
    std::uint32_t number = 0;
    /// A handle that comes back to the member.
    Slot done = no_slot;
  };
  /// On its way up the tree, or down it. It is due when its path ends.
  struct Notice {
    Joining joining;
    bool is_result = false;
    Path path;
    void fields(auto& pass) { pass(joining, is_result, path); }
  };

  [[nodiscard]] Time on_wire(const Group& group, Bytes bytes) const;
  [[nodiscard]] UnitId unit_for(const Notice& notice) const;
  void send(const Notice& notice);
  void on_arrival(const Event& event);

  Context& context_;
  const Machine& machine_;
  EventKind arrival_;
  RecordKind notice_;
  Pool<Notice> notices_;
  Pool<Callback> waiting_;
  HashMap<std::uint32_t> joins_;  // by node
  HashMap<Time> link_free_;       // by NIC
  std::optional<MessagePace> pace_;
  HashMap<std::vector<Joining>> rounds_;
  std::int64_t in_flight_ = 0;
  bool used_ = false;
};

}  // namespace fabrisim
