#include "models/network/offload.hpp"

#include "models/reach.hpp"
#include "models/routing/idle_route.hpp"

namespace fabrisim {

Offload::Offload(const Machine& machine, Engine& engine)
    : machine_(machine),
      engine_(engine),
      join_(engine.add_handler<&Offload::on_join>(this)),
      result_(engine.add_handler<&Offload::on_result>(this)) {}

Offload::Group Offload::group_of(std::span<const NicId> nics) const {
  const Wiring& wiring = machine_.wiring();
  Time longest;
  Bandwidth slowest = machine_.link_at(wiring.port_of_nic(nics.front())).bandwidth;
  for (const NicId nic : nics) {
    const auto [from, to] = joined_nics(machine_, {nics.front(), nic});
    const Time hop = machine_.switches.latency + machine_.offload.value().hop_latency;
    Time flight = machine_.nic.latency * 2 - hop;
    for (const PortId port : idle_route(wiring, *machine_.routing, from, to)) {
      flight += machine_.link_at(port).latency + hop;
      slowest = std::min(slowest, machine_.link_at(port).bandwidth);
    }
    longest = std::max(longest, flight);
  }
  return {wiring.unit_of_node(wiring.node_of(nics.front())), static_cast<std::uint32_t>(nics.size()), longest / 2,
          slowest};
}

void Offload::join(const Group& group, std::uint64_t round, NodeId node, Bytes bytes, Callback done) {
  used_ = true;
  ++in_flight_;
  const std::uint32_t number = joins_[node]++;
  engine_.post_record(engine_.now() + group.one_way, group.top, Tie(join_, node, number),
                      Joining{group, round, bytes, node, number, waiting_.add(done)});
}

void Offload::on_join(const Event& event) {
  --in_flight_;
  const auto joining = engine_.take_record<Joining>(event);
  std::vector<Joining>& members = rounds_[joining.round];
  members.push_back(joining);
  if (members.size() < joining.group.members) return;
  const Bytes on_wire = joining.bytes + machine_.packet.overhead * machine_.packet.packets_in(joining.bytes);
  const Time end = event.time + joining.group.one_way + on_wire / joining.group.bandwidth;
  for (const Joining& member : members) {
    ++in_flight_;
    engine_.post(end, machine_.wiring().unit_of_node(member.node), Tie(result_, 0, member.number))
        .payload.put(member.done);
  }
  rounds_.erase(joining.round);
}

void Offload::on_result(const Event& event) {
  --in_flight_;
  waiting_.take(event.payload.as<Slot>())();
}

}  // namespace fabrisim
