#include "models/topology/direct_network.hpp"

namespace fabrisim {

void DirectNetwork::populate(Settings& settings, const std::string& size_key, double switches, double degree) {
  const std::uint32_t host_ports =
      settings.count({"topology.nics_per_switch", "", "host ports on a switch"}, {1, 1024});
  limit_ports(settings, size_key, switches * (degree + 2 * host_ports));
  degree_ = static_cast<std::uint32_t>(degree);
  while (wiring().switches() < switches) wire().add_switch(degree_ + host_ports);
  const std::uint32_t nics = read_nics_per_node(settings);
  const std::uint32_t nodes = read_node_count(settings, wiring().switches() * host_ports / nics);
  for (NicId nic = 0; nic < nodes * nics; ++nic) {
    if (nic % nics == 0) wire().add_node();
    wire().add_nic({nic / host_ports, degree_ + nic % host_ports});
  }
}

}  // namespace fabrisim
