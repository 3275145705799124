#include "models/topology/wiring.hpp"

#include <stdexcept>

namespace fabrisim {

void Wiring::add_switch(std::uint32_t ports) {
  ports_.insert(ports_.end(), ports, Port{no_port, switches(), host_links});
  first_port_.push_back(this->ports());
}

void Wiring::connect(Socket a, Socket b, LinkClass link_class) {
  plug(first_port(a.owner) + a.port, first_port(b.owner) + b.port, link_class);
}

void Wiring::add_nic(Socket socket, LinkClass link_class) {
  homes_.push_back({nodes() - 1, socket.owner});
  ports_.push_back({no_port, nodes() - 1, link_class});
  plug(first_port(socket.owner) + socket.port, port_of_nic(first_nic_.back()++), link_class);
}

void Wiring::plug(PortId a, PortId b, LinkClass link_class) {
  if (peer(a) != no_port || peer(b) != no_port) throw std::logic_error("two cables in one port");
  ports_[a].peer = b;
  ports_[b].peer = a;
  ports_[a].link_class = ports_[b].link_class = link_class;
}

}  // namespace fabrisim
