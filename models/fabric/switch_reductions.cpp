#include "models/fabric/switch_reductions.hpp"

namespace fabrisim {

// A packet's `route` names its tree, and its `message` the round.

SwitchReductions::SwitchReductions(Context& context, Links& links, Switches& switches, Nics& nics,
                                   std::int64_t longest_train)
    : context_(context),
      switches_(switches),
      nics_(nics),
      longest_train_(longest_train),
      setup_(context.engine.add_record_handler<Setup>(
          [this](const Setup& setup) { places_.try_emplace(setup.key, setup); })),
      reduced_(context.engine.add_handler<&SwitchReductions::on_reduced>(this)) {
  links.deliver_reductions(context.engine.add_handler<&SwitchReductions::on_arrival>(this));
}

// The records are there before any packet.
void SwitchReductions::announce(const ReductionShare& share) {
  const Wiring& wiring = context_.wiring;
  for (PortId below = wiring.port_of_nic(share.nic); below != no_port;) {
    const SwitchId here = wiring.owner(wiring.peer(below));
    if (!announced_.try_emplace(pack(share.tree->id, here)).second) return;
    const auto& [parent, children] = share.tree->nodes.at(here);
    context_.engine.send_record(here, setup_, Setup{pack(share.tree->id, here), parent, children});
    below = parent;
  }
}

void SwitchReductions::join(const ReductionShare& share) {
  announce(share);
  const Machine& machine = context_.machine;
  const PacketSpec& packet = machine.packet;
  // Alone on the fabric, the hybrid model sends trains, which keep to a tenth of a percent of the time.
  constexpr std::int64_t least_trains = 1024;
  const std::int64_t length =
      std::clamp<std::int64_t>(packet.packets_in(share.bytes) / least_trains, 1, longest_train_);
  longest_sent_ = std::max(longest_sent_, length);
  const Bytes segment = packet.payload * length;
  const Slot slot =
      members_.add({share, segment, 0, 0, std::max<std::int64_t>(1, divide_up(share.bytes.count(), segment.count()))});
  member_of_[hash_of(share.nic, share.tree->id, static_cast<std::uint32_t>(scramble(share.round)))] = slot;
  Member& member = members_[slot];
  const Time each = packet.full() * length / machine.link_at(context_.wiring.port_of_nic(share.nic)).bandwidth;
  const std::int64_t window = 2 * share.round_trip.count() / std::max<std::int64_t>(each.count(), 1) + 4;
  nics_.open(share.nic);
  while (member.sent < std::min(window, member.segments)) send_next(member);
}

void SwitchReductions::send_next(Member& member) {
  const ReductionShare& share = member.share;
  const Bytes bytes = std::min(member.segment, share.bytes - member.segment * member.sent++);
  Packet header{.source = share.nic,
                .destination = share.nic,
                .message = static_cast<std::uint32_t>(scramble(share.round)),
                .wire_bytes = static_cast<std::uint32_t>(context_.machine.packet.all_on_wire(bytes).count()),
                .route = share.tree->id,
                .cross_traffic = share.cross_traffic};
  header.set_transport(TransportHeader{.kind = TransportHeader::Kind::reduction});
  nics_.inject({.header = header, .bytes = bytes});
}

void SwitchReductions::on_arrival(const Event& event) {
  const auto& packet = event.payload.view<Packet>();
  if (!context_.wiring.is_nic(event.tie.port())) {
    at_switch(event, packet);
    return;
  }
  const auto found = member_of_.find(hash_of(context_.wiring.nic_at(event.tie.port()), packet.route, packet.message));
  Member& member = members_[found->second];
  if (member.sent < member.segments) send_next(member);
  if (++member.received < member.segments) return;
  const Callback done = member.share.done;
  members_.remove(found->second);
  member_of_.erase(found);
  done();
}

void SwitchReductions::at_switch(const Event& event, const Packet& packet) {
  const SwitchId here = event.unit;
  const PortId input = event.tie.port();
  switches_.consume(event);
  const auto& [key, parent, children] = places_.at(pack(packet.route, here));
  if (input != parent) {
    const auto child = static_cast<std::size_t>(std::ranges::lower_bound(children, input) - children.begin());
    if (!gather(hash_of(key, packet.message), child, children.size())) return;
  }
  // The credit has gone back, so this latency is a pipeline that limits no rate.
  const Time due = event.time + context_.machine.offload.value().hop_latency;
  context_.engine.post(due, here, Tie(reduced_, input, event.tie.sequence())).payload.emplace(packet);
}

void SwitchReductions::on_reduced(const Event& event) {
  const SwitchId here = event.unit;
  const auto& packet = event.payload.view<Packet>();
  const auto& [key, parent, children] = places_.at(pack(packet.route, here));
  if (event.tie.port() != parent && parent != no_port) {
    switches_.originate(here, parent, packet);
    return;
  }
  for (const PortId child : children) switches_.originate(here, child, packet);
}

// Each child's packets come in order, so counts are enough.
bool SwitchReductions::gather(std::uint64_t key, std::size_t child, std::size_t children) {
  Gathering& gathering = gatherings_[key];
  gathering.held.resize(children);
  if (gathering.held[child]++ > 0 || ++gathering.children_ready < children) return false;
  gathering.children_ready = 0;
  for (std::int64_t& held : gathering.held) gathering.children_ready += --held > 0 ? 1U : 0U;
  if (gathering.children_ready == 0) gatherings_.erase(key);
  return true;
}

}  // namespace fabrisim
