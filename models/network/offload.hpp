#pragma once

#include "models/machine.hpp"
#include "sim/callback.hpp"
#include "sim/hash_map.hpp"

namespace fabrisim {

/// Reductions and multicasts in the switches, as on Blue Gene/Q and with SHARP. Data flows up a tree and down again,
/// so each link carries it once. The tree is taken to be as deep as the longest route from the group's first NIC, and
/// to have channels of its own: it meets no other traffic, and its bytes are not counted on links.
class Offload : public Pinned {
 public:
  struct Group {
    UnitId top = 0;
    std::uint32_t members = 0;
    /// Up the tree, and again down it.
    Time one_way;
    Bandwidth bandwidth;
  };

  Offload(const Machine& machine, Engine& engine);

  [[nodiscard]] Group group_of(std::span<const NicId> nics) const;
  /// `done` is called on `node` once every member has joined the `round`, a number that they alone share.
  void join(const Group& group, std::uint64_t round, NodeId node, Bytes bytes, Callback done);

  [[nodiscard]] bool has_messages_in_flight() const { return in_flight_ > 0; }
  [[nodiscard]] bool was_used() const { return used_; }

 private:
  struct Joining {
    Group group;
    std::uint64_t round;
    Bytes bytes;
    NodeId node;
    std::uint32_t number;
    /// A handle that comes back to the member.
    Slot done;
  };

  void on_join(const Event& event);
  void on_result(const Event& event);

  const Machine& machine_;
  Engine& engine_;
  EventKind join_;
  EventKind result_;
  Pool<Callback> waiting_;
  HashMap<std::uint32_t> joins_;  // by node
  HashMap<std::vector<Joining>> rounds_;
  std::int64_t in_flight_ = 0;
  bool used_ = false;
};

}  // namespace fabrisim
