#include "models/topology/min_cut.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cmath>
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

void add_arc(Graph& graph, std::size_t from, std::size_t to, Bandwidth bandwidth) {
  const auto forth = add_edge(from, to, Arc{std::llround(bandwidth.bytes_per_s), 0, {}}, graph).first;
  graph[forth].reverse = add_edge(to, from, Arc{0, 0, forth}, graph).first;
}

}  // namespace

Bandwidth cut_between_halves(const Wiring& wiring, std::span<const Bandwidth> by_class,
                             const std::function<std::uint32_t(SwitchId)>& place) {
  const std::vector<std::uint32_t> parts = connected_parts(wiring, {});
  std::vector<std::uint32_t> nics_in(wiring.switches());
  for (NicId nic = 0; nic < wiring.nics(); ++nic) ++nics_in[parts[wiring.switch_of(nic)]];
  std::vector<NicId> nics(wiring.nics());
  std::iota(nics.begin(), nics.end(), 0);
  const auto order = [&](NicId nic) { return std::pair(place(wiring.switch_of(nic)), wiring.switch_of(nic)); };
  std::stable_sort(nics.begin(), nics.end(), [&](NicId a, NicId b) { return order(a) < order(b); });

  const std::size_t source = wiring.switches();
  const std::size_t sink = source + 1;
  Graph graph(sink + 1);
  std::vector<std::uint32_t> placed(wiring.switches());
  for (const NicId nic : nics) {
    const SwitchId at = wiring.switch_of(nic);
    const bool sends = 2 * placed[parts[at]]++ < nics_in[parts[at]];
    add_arc(graph, sends ? source : at, sends ? at : sink, by_class[wiring.link_class(wiring.port_of_nic(nic))]);
  }
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (!wiring.joins_switches(port)) continue;
    add_arc(graph, wiring.owner(port), wiring.owner(wiring.peer(port)), by_class[wiring.link_class(port)]);
  }
  return {
      static_cast<double>(push_relabel_max_flow(graph, source, sink, get(&Arc::capacity, graph), get(&Arc::left, graph),
                                                get(&Arc::reverse, graph), get(boost::vertex_index, graph)))};
}

Bandwidth cut_around_first_nic(const Wiring& wiring, std::span<const Bandwidth> by_class) {
  const std::vector<std::uint32_t> parts = connected_parts(wiring, {});
  std::vector<SwitchId> starts;
  std::vector<bool> started(wiring.switches());
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    const SwitchId at = wiring.switch_of(nic);
    if (!started[parts[at]]) starts.push_back(at);
    started[parts[at]] = true;
  }
  const std::vector<std::uint32_t> distance = distances_from(wiring, starts, {});
  return cut_between_halves(wiring, by_class, [&](SwitchId id) { return distance[id]; });
}

}  // namespace fabrisim
