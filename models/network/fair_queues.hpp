#pragma once

#include "models/routing/packet.hpp"
#include "sim/pool.hpp"

namespace fabrisim {

/// A packet in a switch's input buffer.
struct Buffered {
  Packet packet;
  PortId input = 0;
  /// When its tail is ready to leave.
  Time tail;
};

/// Queues that serve their inputs in turn, and each input's packets in order. A queue is one slot, `no_slot` when
/// empty: that of the first packet of the input whose turn is last.
class FairQueues {
 public:
  void push(Slot& queue, const Buffered& item) {
    const Slot slot = pool_.add({item});
    Entry& entry = pool_[slot];
    entry.newest = entry.next_input = slot;
    if (queue != no_slot) {
      Slot first = queue;
      while (pool_[first].item.input != item.input && pool_[first].next_input != queue) first = pool_[first].next_input;
      if (pool_[first].item.input == item.input) {
        pool_[std::exchange(pool_[first].newest, slot)].behind = slot;
        return;
      }
      entry.next_input = std::exchange(pool_[queue].next_input, slot);
    }
    queue = slot;
  }

  [[nodiscard]] const Buffered& front(Slot queue) const { return pool_[pool_[queue].next_input].item; }

  Buffered pop(Slot& queue) {
    const Slot slot = pool_[queue].next_input;
    const Entry entry = pool_.take(slot);
    const bool only_input = slot == queue;
    if (entry.behind == no_slot) {
      pool_[queue].next_input = entry.next_input;
      if (only_input) queue = no_slot;
    } else {
      pool_[entry.behind].newest = entry.newest;
      pool_[entry.behind].next_input = only_input ? entry.behind : entry.next_input;
      pool_[queue].next_input = entry.behind;
      queue = entry.behind;
    }
    return entry.item;
  }

 private:
  struct Entry {
    Buffered item;
    Slot behind = no_slot;
    // These two are kept for each input's first packet only.
    Slot newest = no_slot;
    Slot next_input = no_slot;
  };

  Pool<Entry> pool_;
};

}  // namespace fabrisim
