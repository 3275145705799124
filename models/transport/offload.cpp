#include "models/transport/offload.hpp"

#include "models/machine/reach.hpp"
#include "models/routing/idle_route.hpp"

namespace fabrisim {

Offload::Offload(Context& context)
    : context_(context),
      machine_(context.machine),
      arrival_(context.engine.add_handler<&Offload::on_arrival>(this)),
      notice_(context.engine.add_record_handler<Notice>([this](const Notice& notice) {
        const Joining& member = notice.joining;
        // Every job takes its own kinds of event, which are few, so joins and results share one.
        const Tie tie(arrival_, notice.is_result ? Tie::port_limit - 1 : member.node, member.number);
        context_.engine.post(notice.path.end(), unit_for(notice), tie).payload.put(notices_.add(notice));
      })) {
  if (machine_.offload) pace_.emplace(context);
}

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

UnitId Offload::unit_for(const Notice& notice) const {
  return notice.is_result ? context_.wiring.unit_of_node(notice.joining.node) : notice.joining.group.top;
}

void Offload::send(const Notice& notice) {
  ++in_flight_;
  context_.engine.send_record(unit_for(notice), notice_, notice, notice.path.end());
}

Time Offload::on_wire(const Group& group, Bytes bytes) const {
  return machine_.packet.all_on_wire(bytes) / group.bandwidth;
}

void Offload::join(const Group& group, std::uint64_t round, NicId nic, Bytes bytes, Callback done) {
  used_ = true;
  const NodeId node = context_.wiring.node_of(nic);
  Time& free = link_free_[nic];
  const Time start = pace_.value().take_turn(nic, MessagePace::sending, std::max(free, context_.engine.now()), bytes);
  free = start + on_wire(group, bytes);
  Notice notice{{group, round, bytes, node, joins_[node]++, waiting_.add(done)}, false, context_.path()};
  notice.path.extend_to(start, Cause::nic);
  notice.path.add(Cause::distance,
                  group.one_way + pace_.value().sending_latency(bytes, false) + pace_.value().receiving_latency(bytes));
  send(notice);
}

void Offload::on_arrival(const Event& event) {
  --in_flight_;
  auto [joining, is_result, path] = notices_.take(event.payload.as<Slot>());
  if (is_result) {
    const Context::PathScope because(context_, path);
    waiting_.take(joining.done)();
    return;
  }
  std::vector<Joining>& members = rounds_[joining.round];
  members.push_back(joining);
  if (members.size() < joining.group.members) return;
  path.add(Cause::distance, joining.group.one_way);
  path.add(Cause::wire, on_wire(joining.group, joining.bytes));
  for (const Joining& member : members) send({member, true, path});
  rounds_.erase(joining.round);
}

}  // namespace fabrisim
