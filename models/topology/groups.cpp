#include "models/topology/groups.hpp"

#include <fmt/format.h>

#include "models/topology/min_cut.hpp"

namespace fabrisim {

GlobalLinks::GlobalLinks(Shape shape, std::uint32_t members, std::uint32_t first_port)
    : shape_(shape), ports_(members, first_port) {
  const std::uint32_t others = shape.groups - 1;
  const auto member_of = [&](std::uint64_t copy, std::uint32_t ahead) {
    return static_cast<std::uint32_t>((copy * others + ahead) * members /
                                      (std::uint64_t{others} * shape.links_per_pair));
  };
  for (std::uint32_t ahead = 0; ahead < others; ++ahead) {
    for (std::uint32_t copy = 0; copy < shape.links_per_pair; ++copy) {
      const std::uint32_t member = member_of(copy, ahead);
      gates_.push_back({member, ports_[member]++, member_of(copy, others - 1 - ahead)});
    }
  }
}

Bandwidth GlobalLinks::narrowest_cut(const Wiring& wiring, std::span<const Bandwidth> by_class, LinkClass own) const {
  const std::uint32_t members = wiring.switches() / shape_.groups;
  const Bandwidth exact = std::min(cut_between_halves(wiring, by_class, [=](SwitchId id) { return id / members; }),
                                   cut_between_halves(wiring, by_class, [=](SwitchId id) { return id % members; }));
  // By custom groups stay whole, even if the halves are then a little uneven.
  SwitchId last = 0;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) last = std::max(last, wiring.switch_of(nic));
  const std::uint32_t half = (last / members + 1) / 2;
  std::uint32_t in_half = 0;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) in_half += wiring.switch_of(nic) / members < half ? 1 : 0;
  if (3 * std::min(in_half, wiring.nics() - in_half) < wiring.nics()) return exact;
  return std::min(exact, Bandwidth{by_class[own].bytes_per_s * half * (shape_.groups - half) * shape_.links_per_pair});
}

void GlobalLinks::connect(Wiring& wiring, std::uint32_t switches_per_group, std::uint32_t first_member,
                          LinkClass link_class) const {
  const auto socket = [&](std::uint32_t group, std::uint32_t other, std::uint32_t copy) {
    const Gate& gate = between(group, other)[copy];
    return Wiring::Socket{group * switches_per_group + first_member + gate.member, gate.port};
  };
  for (std::uint32_t group = 0; group < shape_.groups; ++group) {
    for (std::uint32_t other = group + 1; other < shape_.groups; ++other) {
      for (std::uint32_t copy = 0; copy < shape_.links_per_pair; ++copy) {
        wiring.connect(socket(group, other, copy), socket(other, group, copy), link_class);
      }
    }
  }
}

GlobalLinks::Shape read_global_links(Settings& settings, std::uint32_t groups, std::uint32_t members) {
  const Parameter key{"topology.links_per_group_pair", "1", "links between two groups"};
  const std::uint32_t links = settings.count(key, {1, 4096});
  if ((groups - 1.0) * links / members > 16384)
    settings.refuse(key.key, "past the limit of 16,384 global ports a switch");
  return {groups, links};
}

Attachments read_attachments(Settings& settings, HostPorts ports) {
  const std::uint32_t nics = read_nics_per_node(settings);
  const Parameter spread_key{"topology.switches_per_node", "1", "switches that a node's NICs are spread over"};
  // A base's spread must not stop a user from trying nodes with fewer NICs.
  const std::uint32_t spread = std::min(nics, settings.count(spread_key, {1, 64}));
  if (nics % spread != 0 || spread > ports.hosting_switches) {
    settings.refuse(spread_key.key, "must divide node.nics, and cannot exceed a group's switches");
  }
  const std::uint32_t ports_in_lane = ports.hosting_switches / spread * ports.ports_each;
  const std::uint32_t room = ports_in_lane / (nics / spread);
  const Parameter fill_key{"topology.nodes_per_group", "", "nodes in each group; one value stands for all"};
  std::vector<std::uint32_t> fill{room};
  if (settings.has(fill_key)) fill = settings.counts(fill_key, {0, room});
  if (fill.size() == 1) fill.resize(ports.groups, fill[0]);
  if (fill.size() != ports.groups) settings.refuse(fill_key.key, fmt::format("needs one value, or {}", ports.groups));

  Attachments attachments;
  for (std::uint32_t group = 0; group < ports.groups; ++group) {
    for (std::uint32_t nic = 0; nic < fill[group] * nics; ++nic) {
      if (nic % nics == 0) attachments.emplace_back();
      const std::uint32_t slot = nic / spread;
      const std::uint32_t member = slot / ports.ports_each * spread + nic % spread;
      attachments.back().push_back({group * ports.switches_per_group + member, slot % ports.ports_each});
    }
  }
  attachments.resize(read_node_count(settings, static_cast<std::uint32_t>(attachments.size())));
  return attachments;
}

void attach(Wiring& wiring, const Attachments& attachments) {
  for (const auto& sockets : attachments) {
    wiring.add_node();
    for (const Wiring::Socket socket : sockets) wiring.add_nic(socket);
  }
}

}  // namespace fabrisim
