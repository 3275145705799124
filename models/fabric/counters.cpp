#include "models/fabric/counters.hpp"
#include <algorithm>
#include <set>

namespace fabrisim {
namespace {

template <class Item>
void merge_by_port(std::vector<Item>& into, const std::vector<Item>& other, std::int64_t times = 1) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t port = 0; port < other.size(); ++port) into[port] += other[port] * times;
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

void NetworkCounters::add(const NetworkCounters& other, std::int64_t times) {
  packets += other.packets * times;
  adaptive_packets += other.adaptive_packets * times;
  switch_crossings += other.switch_crossings * times;
  trimmed += other.trimmed * times;
  retransmitted += other.retransmitted * times;
  paused_ns += other.paused_ns * times;
  busiest_nic += other.busiest_nic * times;
  merge_by_port(link_bytes, other.link_bytes, times);
  merge_by_port(neighbours_link_bytes, other.neighbours_link_bytes, times);
  merge_by_port(stalled, other.stalled, times);
}

void NetworkCounters::merge(const NetworkCounters& other) {
  const Time busiest = std::max(busiest_nic, other.busiest_nic);
  add(other, 1);
  busiest_nic = busiest;
  merge_by_port(peak_queue, other.peak_queue);
  leading_links.insert(leading_links.end(), other.leading_links.begin(), other.leading_links.end());
  // One partition would have had bins of one width for all its links.
  Time widest;
  for (const LinkHistory& link : leading_links) widest = std::max(widest, link.sending.bin_width());
  keep_leading(leading_links);
  for (LinkHistory& link : leading_links) link.sending.widen_to(widest);
}

}  // namespace fabrisim
