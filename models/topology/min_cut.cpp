#include "models/topology/min_cut.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "models/topology/distances.hpp"

namespace fabrisim {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;
struct Arc {
  std::int64_t capacity = 0;
  std::int64_t left = 0;
  Traits::edge_descriptor reverse;
};
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

void add_arc(Graph& graph, std::size_t from, std::size_t to, std::int64_t capacity) {
  const auto forth = add_edge(from, to, Arc{capacity, 0, {}}, graph).first;
  graph[forth].reverse = add_edge(to, from, Arc{0, 0, forth}, graph).first;
}

}  // namespace

Bandwidth cut_between_halves(const Wiring& wiring, std::span<const Bandwidth> by_class,
                             const std::function<std::uint32_t(SwitchId)>& place) {
  return cut_between_halves(
      wiring, [&](PortId port) { return by_class[wiring.link_class(port)]; }, place);
}

Bandwidth cut_between_halves(const Wiring& wiring, const std::function<Bandwidth(PortId)>& bandwidth_at,
                             const std::function<std::uint32_t(SwitchId)>& place) {
  const std::vector<std::uint32_t> components = connected_components(wiring, {});
  std::vector<std::uint32_t> nics_in(wiring.switches());
  for (NicId nic = 0; nic < wiring.nics(); ++nic) ++nics_in[components[wiring.switch_of(nic)]];
  std::vector<NicId> nics(wiring.nics());
  std::iota(nics.begin(), nics.end(), 0);
  const auto order = [&](NicId nic) { return std::pair(place(wiring.switch_of(nic)), wiring.switch_of(nic)); };
  std::stable_sort(nics.begin(), nics.end(), [&](NicId a, NicId b) { return order(a) < order(b); });

  const std::size_t source = wiring.switches();
  const std::size_t sink = source + 1;
  // Parallel cables make one arc.
  std::map<std::pair<std::size_t, std::size_t>, std::int64_t> arcs;
  std::vector<std::uint32_t> placed(wiring.switches());
  for (const NicId nic : nics) {
    const SwitchId at = wiring.switch_of(nic);
    const bool sends = 2 * placed[components[at]]++ < nics_in[components[at]];
    arcs[{sends ? source : at, sends ? at : sink}] += std::llround(bandwidth_at(wiring.port_of_nic(nic)).bytes_per_s);
  }
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (!wiring.joins_switches(port)) continue;
    arcs[{wiring.owner(port), wiring.owner(wiring.peer(port))}] += std::llround(bandwidth_at(port).bytes_per_s);
  }
  Graph graph(sink + 1);
  for (const auto& [ends, capacity] : arcs) add_arc(graph, ends.first, ends.second, capacity);
  return {
      static_cast<double>(push_relabel_max_flow(graph, source, sink, get(&Arc::capacity, graph), get(&Arc::left, graph),
                                                get(&Arc::reverse, graph), get(boost::vertex_index, graph)))};
}

Bandwidth cut_around_first_nic(const Wiring& wiring, std::span<const Bandwidth> by_class) {
  const std::vector<std::uint32_t> components = connected_components(wiring, {});
  std::vector<SwitchId> starts;
  std::vector<bool> started(wiring.switches());
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    const SwitchId at = wiring.switch_of(nic);
    if (!started[components[at]]) starts.push_back(at);
    started[components[at]] = true;
  }
  const std::vector<std::uint32_t> distance = distances_from(wiring, starts, {});
  return cut_between_halves(wiring, by_class, [&](SwitchId id) { return distance[id]; });
}

}  // namespace fabrisim
