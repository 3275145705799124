#include "models/topology/switch_graph.hpp"
#include "models/topology/distances.hpp"

#include <algorithm>
#include <bit>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

namespace fabrisim {
namespace {

/// Searches from 64 sets of twins at once, one to a bit.
class Search {
 public:
  explicit Search(const SwitchGraph& graph) : graph_(graph) {}

  Distances run() {
    for (const std::vector<SwitchId>& twins : graph_.twins()) {
      double nics = 0;
      for (const SwitchId id : twins) {
        const double own = graph_.nics_at(id);
        add(own * (own - 1), 0);
        add(2 * own * nics, 2);
        nics += own;
      }
      nics_in_set_.push_back(nics);
    }
    for (std::size_t first = 0; first < nics_in_set_.size(); first += 64) from(first);
    return {longest_, pairs_ > 0 ? total_ / pairs_ : 0};
  }

 private:
  void add(double pairs, std::uint32_t distance) {
    pairs_ += pairs;
    total_ += pairs * distance;
    if (pairs > 0) longest_ = std::max(longest_, distance);
  }

  void from(std::size_t first) {
    std::vector<std::uint64_t> seen(graph_.size());
    std::vector<std::uint64_t> passed_on(graph_.size());
    std::map<double, std::uint64_t> bits_by_nics;
    std::uint64_t all = 0;
    for (std::size_t set = first; set < std::min(first + 64, nics_in_set_.size()); ++set) {
      const std::uint64_t bit = std::uint64_t{1} << (set - first);
      for (const SwitchId id : graph_.twins()[set]) seen[id] = bit;
      bits_by_nics[nics_in_set_[set]] |= bit;
      all |= bit;
    }
    for (std::uint32_t distance = 1;; ++distance) {
      const std::vector<std::uint64_t> before = seen;
      for (SwitchId id = 0; id < graph_.size(); ++id) {
        if (before[id] == passed_on[id]) continue;
        passed_on[id] = before[id];
        for (const SwitchGraph::Bundle& bundle : graph_.bundles(id)) seen[bundle.to] |= before[id];
      }
      for (SwitchId id = 0; id < graph_.size(); ++id) {
        if (seen[id] == before[id]) continue;
        for (const auto& [nics, bits] : bits_by_nics)
          add(nics * graph_.nics_at(id) * std::popcount(seen[id] & ~before[id] & bits), distance);
      }
      if (seen == before || std::count(seen.begin(), seen.end(), all) == std::ssize(seen)) return;
    }
  }

  const SwitchGraph& graph_;
  std::vector<double> nics_in_set_;
  double pairs_ = 0;
  double total_ = 0;
  std::uint32_t longest_ = 0;
};

}  // namespace

SwitchGraph::SwitchGraph(const Wiring& wiring, const FailedLinks& failed)
    : bundles_(wiring.switches()), nics_(wiring.switches()) {
  for (NicId nic = 0; nic < wiring.nics(); ++nic) ++nics_[wiring.switch_of(nic)];
  std::map<std::vector<SwitchId>, std::size_t> sets;
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    std::map<SwitchId, std::vector<PortId>> ports_to;
    for (PortId port = wiring.first_port(id); port < wiring.first_port(id + 1); ++port) {
      if (leads_to_switch(wiring, failed, port)) ports_to[wiring.owner(wiring.peer(port))].push_back(port);
    }
    ports_to.erase(id);
    std::vector<SwitchId> neighbours;
    for (auto& [to, ports] : ports_to) {
      neighbours.push_back(to);
      bundles_[id].push_back({to, std::move(ports)});
    }
    if (nics_[id] == 0) continue;
    const std::size_t set = neighbours.empty() ? twins_.size() : sets.emplace(neighbours, twins_.size()).first->second;
    if (set == twins_.size()) twins_.emplace_back();
    twins_[set].push_back(id);
  }
}

std::vector<std::uint32_t> SwitchGraph::distances_to(SwitchId target) const {
  std::vector<std::uint32_t> distance(size(), unreachable);
  distance[target] = 0;
  std::vector<SwitchId> queue{target};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Bundle& bundle : bundles(queue[next])) {
      if (distance[bundle.to] != unreachable) continue;
      distance[bundle.to] = distance[queue[next]] + 1;
      queue.push_back(bundle.to);
    }
  }
  return distance;
}

Distances search_distances(const SwitchGraph& graph) { return Search(graph).run(); }

std::uint32_t count_islands(const Wiring& wiring, const FailedLinks& failed) {
  const std::vector<SwitchId> component_of = connected_components(wiring, failed);
  const auto component_at = [&](NicId nic) -> std::size_t { return component_of[wiring.switch_of(nic)]; };
  boost::disjoint_sets_with_storage<> joined(wiring.switches());
  for (NicId nic = 0; nic < wiring.nics(); ++nic)
    joined.union_set(component_at(nic), component_at(wiring.first_nic(wiring.node_of(nic))));
  std::set<std::size_t> islands;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) islands.insert(joined.find_set(component_at(nic)));
  return static_cast<std::uint32_t>(islands.size());
}

}  // namespace fabrisim
