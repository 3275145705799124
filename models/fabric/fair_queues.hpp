#pragma once

#include "models/context.hpp"
#include "models/routing/packet.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// A packet in a switch's input buffer.
struct alignas(64) Buffered {
  Packet packet;
  PortId input = 0;
  /// When its head was ready to leave.
  Time ready;
  /// The next of its input, and for an input's first, the first of the input whose turn is next.
  Slot behind = no_slot;
  Slot next_input = no_slot;
  /// The routing state that it leaves with.
  std::uint32_t route = 0;
  /// A packet that has been alone in its queue is not listed with its input.
  bool listed = false;
  /// It takes no room in its input's buffer.
  bool is_detached = false;
};

/// One queue: the first packets of the inputs whose turns are next and last.
struct FairQueue {
  Slot first = no_slot;
  Slot last = no_slot;
};

/// The packets that wait in switches. Each virtual channel of an output has a queue, which serves its inputs
/// round-robin and each input's packets in order. That acts like virtual output queues, without memory for every pair
/// of ports. The caller numbers its queues from 1.
class FairQueues {
 public:
  explicit FairQueues(const Context& context) : inputs_(context.engine, context.wiring.ports()) {}

  /// Before an input's first packet.
  void open(PortId input) { inputs_.construct(input); }

  Buffered& push(FairQueue& queue, std::uint32_t id, const Packet& packet, PortId input, Time ready) {
    const Slot slot = pool_.emplace(packet, input, ready);
    if (queue.first == no_slot) {
      queue = {slot, slot};
      return pool_[slot];
    }
    if (queue.first == queue.last && !std::exchange(pool_[queue.first].listed, true))
      newest(pool_[queue.first].input, id) = queue.first;
    if (const Slot ahead = std::exchange(newest(input, id), slot); ahead != no_slot) {
      pool_[ahead].behind = slot;
    } else {
      pool_[std::exchange(queue.last, slot)].next_input = slot;
    }
    pool_[slot].listed = true;
    return pool_[slot];
  }

  /// For a queue that serves its packets in the order of their arrival, and takes no `push`.
  Buffered& push_back(FairQueue& queue, const Packet& packet, PortId input, Time ready) {
    const Slot slot = pool_.emplace(packet, input, ready);
    (queue.first == no_slot ? queue.first : pool_[queue.last].next_input) = slot;
    return pool_[queue.last = slot];
  }

  [[nodiscard]] const Buffered& front(const FairQueue& queue) const { return pool_[queue.first]; }

  /// How many packets would leave before a new one of this input. `counts_as` says what a waiting train stands for.
  [[nodiscard]] double turns_ahead(const FairQueue& queue, PortId input, auto counts_as) const {
    const auto packets_from = [&](Slot slot) {
      std::int64_t packets = 0;
      for (; slot != no_slot; slot = pool_[slot].behind) packets += counts_as(pool_[slot].packet);
      return packets;
    };
    std::int64_t own = 0;
    for (Slot slot = queue.first; slot != no_slot; slot = pool_[slot].next_input)
      own += pool_[slot].input == input ? packets_from(slot) : 0;
    std::int64_t ahead = own;
    for (Slot slot = queue.first; slot != no_slot; slot = pool_[slot].next_input)
      ahead += pool_[slot].input == input ? 0 : std::min(packets_from(slot), own + 1);
    return static_cast<double>(ahead);
  }

  /// The packet stays where it is until the next push.
  [[gnu::always_inline]] Buffered& pop(FairQueue& queue, std::uint32_t id) {
    Buffered& item = pool_[queue.first];
    pool_.remove(queue.first);
    queue.first = item.next_input;
    if (item.behind != no_slot) {
      (queue.first == no_slot ? queue.first : pool_[queue.last].next_input) = item.behind;
      queue.last = item.behind;
    } else if (item.listed) {
      forget(item.input, id);
    }
    return item;
  }

 private:
  friend class FabricBatches;

  /// The queues that an input has packets in, with its newest in each. The first few share a cache line.
  struct alignas(64) Input {
    static constexpr std::size_t room = 7;
    std::array<std::uint32_t, room> queues{};
    std::array<Slot, room> newest{};
    std::uint32_t elsewhere = 0;

    [[nodiscard]] std::size_t place_of(std::uint32_t id) const {
      std::size_t place = room;
      for (std::size_t i = 0; i < room; ++i) place = queues[i] == id ? i : place;
      return place;
    }
  };

  Slot& newest(PortId port, std::uint32_t id) {
    Input& input = inputs_[port];
    if (const std::size_t place = input.place_of(id); place < Input::room) return input.newest[place];
    const std::size_t place = input.place_of(0);
    if (place < Input::room && (input.elsewhere == 0 || !elsewhere_.contains(pack(port, id)))) {
      input.queues[place] = id;
      return input.newest[place] = no_slot;
    }
    const auto [found, fresh] = elsewhere_.try_emplace(pack(port, id), no_slot);
    input.elsewhere += fresh ? 1 : 0;
    return found.value();
  }

  void forget(PortId port, std::uint32_t id) {
    Input& input = inputs_[port];
    if (const std::size_t place = input.place_of(id); place < Input::room) {
      input.queues[place] = 0;
    } else {
      elsewhere_.erase(pack(port, id));
      --input.elsewhere;
    }
  }

  Pool<Buffered> pool_;
  PartitionArray<Input> inputs_;
  HashMap<Slot> elsewhere_;
};

}  // namespace fabrisim
