#include "models/fabric/counters.hpp"
#include <algorithm>
#include <set>

namespace fabrisim {
namespace {

template <class Item>
void merge_by_port(std::vector<Item>& into, const std::vector<Item>& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t port = 0; port < other.size(); ++port) into[port] += other[port];
}

}  // namespace

void keep_leading(std::vector<LinkHistory>& links) {
  std::set<PortId> kept;
  const auto keep_by = [&](auto measure) {
    const auto end = links.begin() + std::min<std::ptrdiff_t>(std::ssize(links), 8);
    std::partial_sort(links.begin(), end, links.end(), [&](const LinkHistory& a, const LinkHistory& b) {
      return std::pair(measure(b), a.port) < std::pair(measure(a), b.port);
    });
    for (auto link = links.begin(); link != end && measure(*link) > 0; ++link) kept.insert(link->port);
  };
  keep_by([](const LinkHistory& link) { return link.busy_s; });
  keep_by([](const LinkHistory& link) { return link.stalled.count(); });
  std::erase_if(links, [&](const LinkHistory& link) { return !kept.contains(link.port); });
  std::sort(links.begin(), links.end(), [](const LinkHistory& a, const LinkHistory& b) { return a.port < b.port; });
}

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
