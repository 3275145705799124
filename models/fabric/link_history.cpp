#include "models/fabric/link_history.hpp"

#include <algorithm>
#include <set>

namespace fabrisim {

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

}  // namespace fabrisim
