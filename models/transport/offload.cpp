#include "models/transport/offload.hpp"

#include "models/fabric/switch_reductions.hpp"

namespace fabrisim {

Offload::Offload(Context& context, Transport& transport, bool cross_traffic)
    : context_(context),
      machine_(context.machine),
      reductions_(transport.reductions()),
      cross_traffic_(cross_traffic),
      arrival_(context.engine.add_handler<&Offload::on_arrival>(this)),
      notice_(context.engine.add_record_handler<Notice>([this](const Notice& notice) {
        const Joining& member = notice.joining;
        // Every job takes its own kinds of event, which are few, so the stages share one.
        const Tie tie(arrival_, member.node, 3 * member.number + static_cast<std::uint32_t>(notice.stage));
        context_.engine.post(notice.path.end(), unit_for(notice), tie).payload.put(notices_.add(notice));
      })) {
  if (machine_.offload) pace_.emplace(context);
}

Offload::Group Offload::group_of(std::span<const NicId> nics) {
  const Wiring& wiring = machine_.wiring();
  std::uint32_t places = wiring.nics();
  for (const NicId nic : nics) places = std::min(places, wiring.nics_of(wiring.node_of(nic)));
  const NodeId first = wiring.node_of(nics.front());
  Group group{wiring.unit_of_node(first),
              static_cast<std::uint32_t>(nics.size()),
              static_cast<std::uint32_t>(rails_.size()),
              0,
              {},
              {1e300}};
  // Where rails are separate fabrics, all members have to keep to the same one.
  const bool keeps_own = are_joined(nics);
  // Trees are laid from the first node's first NIC on, so that a group that starts at another NIC has the same ones.
  const std::uint32_t start = (nics.front() - wiring.first_nic(first)) % places;
  std::uint32_t before_own = 0;
  for (std::uint32_t step = 0; step < places; ++step) {
    const std::uint32_t turn = (step + places - start) % places;
    if (turn == 0) before_own = group.trees;
    std::vector<NicId> next;
    for (const NicId nic : nics) {
      const NodeId node = wiring.node_of(nic);
      const std::uint32_t place = keeps_own ? nic - wiring.first_nic(node) : nics.front() - wiring.first_nic(first);
      next.push_back(wiring.first_nic(node) + (place + turn) % wiring.nics_of(node));
    }
    if (are_joined(next)) add_rail(group, std::move(next));
  }
  std::rotate(rails_.begin() + group.first_tree, rails_.begin() + group.first_tree + before_own, rails_.end());
  if (group.trees == 0) throw InputError("no working links join all the nodes of a collective in the switches");
  return group;
}

bool Offload::are_joined(std::span<const NicId> nics) const {
  const auto island_of = [&](NicId nic) { return machine_.islands[machine_.wiring().switch_of(nic)]; };
  return machine_.islands.empty() ||
         std::ranges::all_of(nics, [&](NicId nic) { return island_of(nic) == island_of(nics.front()); });
}

void Offload::add_rail(Group& group, std::vector<NicId> nics) {
  const Wiring& wiring = machine_.wiring();
  std::vector<const ReductionTree*> beside;
  for (std::size_t rail = group.first_tree; rail < rails_.size(); ++rail) beside.push_back(&rails_[rail].tree);
  auto& [tree, own] = rails_.emplace_back(Rail{{wiring, machine_.failed, nics, beside}, {}});
  own = std::move(nics);
  std::ranges::sort(own);
  ++group.trees;
  const Time hop = machine_.switches.latency + machine_.offload.value().hop_latency;
  for (const NicId nic : own) {
    Time flight = machine_.nic.latency - hop / 2;
    for (PortId port = wiring.port_of_nic(nic); port != no_port;
         port = tree.nodes.at(wiring.owner(wiring.peer(port))).parent) {
      const LinkSpec& link = machine_.link_at(port);
      flight += link.latency + hop + (machine_.switches.stores ? machine_.packet.full() / link.bandwidth : Time());
      group.bandwidth = std::min({group.bandwidth, link.bandwidth, machine_.link_at(wiring.peer(port)).bandwidth});
    }
    group.one_way = std::max(group.one_way, flight);
  }
}

NicId Offload::nic_of(const Group& group, NodeId node, std::uint32_t rail) const {
  return *std::ranges::lower_bound(rails_[group.first_tree + rail].nics, context_.wiring.first_nic(node));
}

Time Offload::on_wire(const Joining& joining) const {
  return machine_.packet.all_on_wire(shares_of(joining).of(0)) / joining.group.bandwidth;
}

UnitId Offload::unit_for(const Notice& notice) const {
  return notice.stage == Notice::Stage::joined ? notice.joining.group.top
                                               : context_.wiring.unit_of_node(notice.joining.node);
}

void Offload::send(const Notice& notice) {
  context_.engine.send_record(unit_for(notice), notice_, notice, notice.path.end());
}

void Offload::join(const Group& group, std::uint64_t round, NodeId node, Bytes bytes, Callback done) {
  used_ = true;
  ++in_flight_;
  Notice notice{
      {group, round, bytes, node, joins_[node]++, members_.add({done})}, Notice::Stage::start, context_.path()};
  MessagePace& pace = pace_.value();
  // Packets queue for their link by themselves.
  const std::uint32_t links = reductions_ == nullptr ? shares_of(notice.joining).rails : 0;
  Time free = context_.engine.now();
  for (std::uint32_t rail = 0; rail < links; ++rail) free = std::max(free, link_free_[nic_of(group, node, rail)]);
  const Time start = pace.take_turn(nic_of(group, node, 0), MessagePace::sending, free, bytes);
  for (std::uint32_t rail = 0; rail < links; ++rail)
    link_free_[nic_of(group, node, rail)] = start + on_wire(notice.joining);
  notice.path.extend_to(start, Cause::nic);
  notice.path.add(Cause::distance, pace.sending_latency(bytes, false) + pace.receiving_latency(bytes));
  send(notice);
}

void Offload::start(const Joining& joining) {
  const RailShares shares = shares_of(joining);
  for (std::uint32_t rail = 0; reductions_ != nullptr && rail < shares.rails; ++rail) {
    const Rail& own = rails_[joining.group.first_tree + rail];
    ++members_[joining.member].awaited;
    reductions_->join({&own.tree, joining.round, nic_of(joining.group, joining.node, rail), shares.of(rail),
                       joining.group.one_way * 2, cross_traffic_,
                       Callback::to<&Offload::count_arrival>(this, joining.member)});
  }
}

void Offload::on_arrival(const Event& event) {
  Notice notice = notices_.take(event.payload.as<Slot>());
  const Joining& joining = notice.joining;
  if (notice.stage == Notice::Stage::result) {
    members_[joining.member].result = notices_.add(notice);
    count_arrival(joining.member);
    return;
  }
  // With packets the notices only have to be there before the data.
  notice.path.add(Cause::distance, reductions_ != nullptr ? context_.engine.lookahead() : joining.group.one_way);
  if (notice.stage == Notice::Stage::start) {
    start(joining);
    send({joining, Notice::Stage::joined, notice.path});
    return;
  }
  std::vector<Joining>& members = rounds_[joining.round];
  members.push_back(joining);
  if (members.size() < joining.group.members) return;
  if (reductions_ == nullptr) notice.path.add(Cause::wire, on_wire(joining));
  for (const Joining& member : members) send({member, Notice::Stage::result, notice.path});
  rounds_.erase(joining.round);
}

void Offload::count_arrival(Slot slot) {
  if (--members_[slot].awaited > 0) return;
  --in_flight_;
  const auto [done, awaited, kept] = members_.take(slot);
  Notice result = notices_.take(kept);
  const Time now = context_.engine.now();
  Path& path = result.path;
  path.add(Cause::wire, std::min(on_wire(result.joining), now - path.end()));
  path.add(Cause::distance,
           std::min((result.joining.group.one_way - context_.engine.lookahead()) * 2, now - path.end()));
  path.extend_to(now, Cause::fabric);
  const Context::PathScope because(context_, path);
  done();
}

}  // namespace fabrisim
