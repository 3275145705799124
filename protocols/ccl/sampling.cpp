#include "protocols/ccl/sampling.hpp"

#include <algorithm>
#include <map>

#include "models/topology/distances.hpp"
#include "protocols/ccl/exchanges.hpp"

namespace fabrisim {
namespace {

/// Bytes for one switch, each with the switch where they start.
using Sources = std::vector<std::pair<SwitchId, double>>;

/// Each switch shares what it has for the target equally among its links that lead nearer. `loads` is by port.
void spread_towards(const Machine& machine, SwitchId target, const Sources& sources, std::vector<double>& loads) {
  const Wiring& wiring = machine.wiring();
  const std::vector<std::uint32_t> distance = distances_from(wiring, {target}, machine.failed);
  // The furthest first.
  std::map<std::pair<std::uint32_t, SwitchId>, double, std::greater<>> held;
  for (const auto& [from, bytes] : sources) held[{distance[from], from}] += bytes;
  std::vector<PortId> ways;
  for (const auto& [place, bytes] : held) {
    const auto [hops, here] = place;
    ways.clear();
    for (PortId port = wiring.first_port(here); port < wiring.first_port(here + 1); ++port) {
      if (leads_to_switch(wiring, machine.failed, port) && distance[wiring.owner(wiring.peer(port))] < hops)
        ways.push_back(port);
    }
    for (const PortId port : ways) {
      const double share = bytes / static_cast<double>(ways.size());
      loads[port] += share;
      held[{hops - 1, wiring.owner(wiring.peer(port))}] += share;
    }
  }
}

}  // namespace

bool sample_fits_fabric(const CclLayout& layout) {
  // Else its steps are no permutations, and fat flows meet at their receivers.
  if (!layout.domains.is_balanced()) return false;
  const Machine& machine = layout.machine;
  const Wiring& wiring = machine.wiring();
  std::map<SwitchId, Sources> by_target;
  // By NIC: the sample's bytes each way, and those that the whole alltoall brings it.
  std::vector<double> sent(wiring.nics());
  std::vector<double> received(wiring.nics());
  std::vector<double> due(wiring.nics());
  for (std::uint32_t position = 0; position < layout.size(); ++position) {
    due[layout.slot_of(position).nic] += layout.size() - layout.domains.most_on_a_node;
    for (const CclFlow& flow : ccl_sampled_flows(layout, position)) {
      if (!flow.crosses_network()) continue;
      sent[flow.from_nic] += flow.bytes.real();
      received[flow.to_nic] += flow.bytes.real();
      by_target[wiring.switch_of(flow.to_nic)].emplace_back(wiring.switch_of(flow.from_nic), flow.bytes.real());
    }
  }
  const double busiest = std::ranges::max(due);
  if (std::max(std::ranges::max(sent), std::ranges::max(received)) > 1.02 * busiest) return false;
  std::vector<double> loads(wiring.first_port(wiring.switches()));
  for (const auto& [target, sources] : by_target) spread_towards(machine, target, sources, loads);
  const double nic_time = busiest / (layout.nic_bandwidth().bytes_per_s * layout.profile.p2p.nic_efficiency);
  // Only a tree's links can all be full at once. Other fabrics saturate well before that.
  const double most = machine.topology->family() == "fat-tree" ? nic_time : nic_time / 2;
  for (PortId port = 0; port < loads.size(); ++port) {
    if (loads[port] > 0 && loads[port] / machine.link_at(port).bandwidth.bytes_per_s > most) return false;
  }
  return true;
}

bool hides_collisions(const CclLayout& layout, const CclKernel& kernel) {
  const Machine& machine = layout.machine;
  if (kernel.is_adaptive && machine.routing->traits().adapts && has_packets(machine.model)) return true;
  Bytes across;
  for (const CclFlow& flow : kernel.flows) across += flow.crosses_network() ? flow.bytes : Bytes();
  // Twice the data's time then adds about 5%.
  return with_flags(kernel.protocol, across) / layout.nic_bandwidth() * 5 < kernel.proxy_time;
}

}  // namespace fabrisim
