#include <set>

#include "models/machine/reach.hpp"
#include "models/routing/idle_route.hpp"
#include "mpi_replay/formats/simgrid/writer.hpp"
#include "sim/error.hpp"
#include "sim/io/files.hpp"

namespace fabrisim::simgrid {
namespace {

/// Every pair's route is spelt out.
constexpr std::size_t most_hosts = 2048;

std::string route_between(const Machine& machine, NicId from, NicId to, std::set<PortId>& used) {
  if (machine.wiring().node_of(from) == machine.wiring().node_of(to)) return "<link_ctn id='memory'/>";
  const NicPair nics = joined_nics(machine, {from, to});
  std::string links;
  for (const PortId port : idle_route(machine.wiring(), *machine.routing, nics.from, nics.to)) {
    used.insert(port);
    links += fmt::format("<link_ctn id='l{}'/>", port);
  }
  return links;
}

}  // namespace

void write_platform(const Machine& machine, const Placement& placement, const std::filesystem::path& folder) {
  std::set<NicId> nics;
  TextOutput hosts(folder / "hosts.txt");
  for (const RankSlot slot : placement) {
    nics.insert(slot.nic);
    hosts.print("nic{}\n", slot.nic);
  }
  hosts.close();
  if (nics.size() > most_hosts)
    throw InputError("the job uses {} NICs, and a platform with every route is limited to {}", nics.size(), most_hosts);
  const auto for_each_route = [&](std::set<PortId>& used, const auto& visit) {
    for (const NicId from : nics) {
      for (const NicId to : nics) visit(from, to, route_between(machine, from, to, used));
    }
  };
  std::set<PortId> used;
  for_each_route(used, [](auto&&...) {});

  TextOutput file(folder / "platform.xml");
  file.print(
      "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n<platform "
      "version='4.1'>\n<config>\n");
  // SimGrid's defaults model TCP.
  const double payload_share = machine.packet.payload.real() / machine.packet.full().real();
  file.print(
      "<prop id='network/crosstraffic' value='0'/>\n<prop id='network/TCP-gamma' value='0'/>\n<prop "
      "id='network/weight-S' value='0'/>\n");
  file.print("<prop id='smpi/lat-factor' value='0:1'/>\n<prop id='smpi/bw-factor' value='0:{}'/>\n", payload_share);
  file.print("</config>\n<zone id='fabric' routing='Full'>\n");
  for (const NicId nic : nics)
    file.print("<host id='nic{}' speed='{}f' core='{}'/>\n", nic, machine.node.flops.per_s, machine.node.cores);
  file.print("<link id='memory' bandwidth='{}Bps' latency='{}s' sharing_policy='FATPIPE'/>\n",
             machine.node.copy_bandwidth.bytes_per_s / payload_share, to_seconds(machine.node.latency));
  const Wiring& wiring = machine.wiring();
  for (const PortId port : used) {
    const Time before = wiring.is_nic(port) ? machine.nic.latency * 2 : machine.switches.latency;
    file.print("<link id='l{}' bandwidth='{}Bps' latency='{}s'/>\n", port, machine.link_at(port).bandwidth.bytes_per_s,
               to_seconds(before + machine.link_at(port).latency));
  }
  for_each_route(used, [&](NicId from, NicId to, const std::string& links) {
    file.print("<route src='nic{}' dst='nic{}' symmetrical='NO'>{}</route>\n", from, to, links);
  });
  file.print("</zone>\n</platform>\n");
  file.close();
}

}  // namespace fabrisim::simgrid
