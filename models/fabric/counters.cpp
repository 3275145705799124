#include "models/fabric/counters.hpp"

namespace fabrisim {
namespace {

template <class Item>
void merge_by_port(std::vector<Item>& into, const std::vector<Item>& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t port = 0; port < other.size(); ++port) into[port] += other[port];
}

}  // namespace

void NetworkCounters::merge(const NetworkCounters& other) {
  packets += other.packets;
  adaptive_packets += other.adaptive_packets;
  switch_crossings += other.switch_crossings;
  busiest_nic = std::max(busiest_nic, other.busiest_nic);
  merge_by_port(link_bytes, other.link_bytes);
  merge_by_port(neighbours_link_bytes, other.neighbours_link_bytes);
  merge_by_port(stalled, other.stalled);
  merge_by_port(peak_queue, other.peak_queue);
  leading_links.insert(leading_links.end(), other.leading_links.begin(), other.leading_links.end());
  keep_leading(leading_links);
}

}  // namespace fabrisim
