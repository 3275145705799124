// The transports' prefetchers. The engine shows each of them a batch of events before it runs them, so that the cache
// misses of the whole batch overlap. They change nothing.

#include "sim/containers/prefetch.hpp"

#include "models/transport/packet_transport.hpp"
#include "models/transport/whole_messages.hpp"

namespace fabrisim {

void PacketTransport::prefetch_send(NicId from, NicId to, std::uint64_t stream) const {
  prefetch_bucket(last_of_stream_, stream);
  pace_.prefetch_nic(from);
  fabric_.batches().prefetch_injection(from, to);
}

void PacketTransport::prefetch_turns(Events events) const {
  for (const Event* const event : events) prefetch(transits_[event->payload.as<Slot>()]);
  for (const Event* const event : events)
    fabric_.batches().prefetch_injection(event->tie.port(), transits_[event->payload.as<Slot>()].message.to);
}

void PacketTransport::prefetch_wakes(Events events) const {
  Groups<Slot, 2> ending = fabric_.batches().prefetch_nic_wakes(events);
  ending.each([&](Slot slot) { prefetch(transits_[slot]); });
  for (const Slot slot : ending[0]) prefetch_client(transits_[slot].message, transits_[slot].departed);
}

void PacketTransport::prefetch_arrivals(Events events) const {
  prefetched_.clear();
  for (const Event* const event : events) {
    const auto& packet = event->payload.view<Packet>();
    if (!packet.is_data()) continue;
    if (packet.leaves_partition) prefetch_bucket(from_other_partitions_, pack(packet.source, packet.message));
    if (!packet.leaves_partition && packet.carries_message())
      prefetch(transits_[prefetched_.emplace_back(packet.message)].packets_left);
  }
  for (const Event* const event : context_.engine.partitions() > 1 ? events : Events()) {
    const auto& packet = event->payload.view<Packet>();
    if (!packet.leaves_partition || !packet.is_data()) continue;
    const Slot slot = prefetched_.emplace_back(from_other_partitions_.at(pack(packet.source, packet.message)));
    prefetch(transits_[slot].packets_left);
  }
  // Only a message's last packet or train needs the rest.
  std::erase_if(prefetched_, [&](Slot slot) { return transits_[slot].packets_left > fabric_.trains().length(); });
  for (const Slot slot : prefetched_) prefetch(transits_[slot]);
  for (const Slot slot : prefetched_) {
    const Message& message = transits_[slot].message;
    if (message.ordered) prefetch_bucket(last_of_stream_, message.stream);
    pace_.prefetch_nic(message.to);
    fabric_.trains().prefetch_arrival(message.to);
    prefetch_client(message, {});
  }
}

void WholeMessageTransport::prefetch_departures(Events events) const {
  for (const Event* const event : events) prefetch(departing_[event->payload.as<Slot>()]);
}

void WholeMessageTransport::prefetch_transits(Events events) const {
  for (const Event* const event : events) prefetch(transits[event->payload.as<Slot>()]);
  for (const Event* const event : events) prefetch_client(transits[event->payload.as<Slot>()].message, {});
}

}  // namespace fabrisim
