#include "models/topology/distances.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace fabrisim {
namespace {

/// Searches from 64 switches at once, one to a bit.
class Search {
 public:
  explicit Search(const Wiring& wiring) : wiring_(wiring), nics_(wiring.switches()) {
    for (NicId nic = 0; nic < wiring.nics(); ++nic) ++nics_[wiring.switch_of(nic)];
  }

  Distances run() {
    std::vector<SwitchId> sources;
    for (SwitchId id = 0; id < nics_.size(); ++id) {
      if (nics_[id] > 0) sources.push_back(id);
      pairs_ += nics_[id] * (nics_[id] - 1);
    }
    for (std::size_t first = 0; first < sources.size(); first += 64) {
      from(std::span(sources).subspan(first, std::min<std::size_t>(64, sources.size() - first)));
    }
    return {longest_, pairs_ > 0 ? total_ / pairs_ : 0};
  }

 private:
  void from(std::span<const SwitchId> sources) {
    std::vector<std::uint64_t> seen(nics_.size());
    for (std::size_t bit = 0; bit < sources.size(); ++bit) seen[sources[bit]] = std::uint64_t{1} << bit;
    for (std::uint32_t distance = 1;; ++distance) {
      const std::vector<std::uint64_t> before = seen;
      for (PortId port = 0; port < wiring_.ports(); ++port) {
        if (wiring_.joins_switches(port)) seen[wiring_.owner(wiring_.peer(port))] |= before[wiring_.owner(port)];
      }
      if (seen == before) return;
      for (SwitchId id = 0; id < nics_.size(); ++id) {
        if (nics_[id] == 0) continue;
        for (std::uint64_t fresh = seen[id] & ~before[id]; fresh != 0; fresh &= fresh - 1) {
          const double pairs = nics_[id] * nics_[sources[static_cast<std::size_t>(std::countr_zero(fresh))]];
          pairs_ += pairs;
          total_ += pairs * distance;
          longest_ = std::max(longest_, distance);
        }
      }
    }
  }

  const Wiring& wiring_;
  std::vector<double> nics_;
  double pairs_ = 0;
  double total_ = 0;
  std::uint32_t longest_ = 0;
};

/// Gives each unlabelled switch that `queue` reaches the label of its predecessor plus `step`.
void flood(const Wiring& wiring, const FailedLinks& failed, std::vector<SwitchId> queue, std::uint32_t step,
           std::vector<std::uint32_t>& labels) {
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const SwitchId here = queue[next];
    for (PortId port = wiring.first_port(here); port < wiring.first_port(here + 1); ++port) {
      if (!leads_to_switch(wiring, failed, port)) continue;
      const SwitchId there = wiring.owner(wiring.peer(port));
      if (labels[there] != unreachable) continue;
      labels[there] = labels[here] + step;
      queue.push_back(there);
    }
  }
}

}  // namespace

std::vector<std::uint32_t> distances_from(const Wiring& wiring, std::vector<SwitchId> starts,
                                          const FailedLinks& failed) {
  std::vector<std::uint32_t> distance(wiring.switches(), unreachable);
  for (const SwitchId start : starts) distance[start] = 0;
  flood(wiring, failed, std::move(starts), 1, distance);
  return distance;
}

std::vector<std::uint32_t> heights_above_hosts(const Wiring& wiring) {
  std::vector<SwitchId> leaves;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    if (leaves.empty() || leaves.back() != wiring.switch_of(nic)) leaves.push_back(wiring.switch_of(nic));
  }
  return distances_from(wiring, std::move(leaves), {});
}

std::vector<SwitchId> connected_parts(const Wiring& wiring, const FailedLinks& failed) {
  std::vector<SwitchId> parts(wiring.switches(), unreachable);
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    if (parts[id] != unreachable) continue;
    parts[id] = id;
    flood(wiring, failed, {id}, 0, parts);
  }
  return parts;
}

Distances search_distances(const Wiring& wiring) { return Search(wiring).run(); }

}  // namespace fabrisim
