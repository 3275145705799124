#include "tools/studies/placement/graph_mapping.hpp"

#include <metis.h>

#include <map>
#include <numeric>

#include "models/machine/reach.hpp"
#include "models/routing/idle_route.hpp"
#include "models/topology/torus.hpp"

namespace fabrisim {
namespace {

class Mapper {
 public:
  Mapper(const TrafficGraph& graph, const Machine& machine, const std::vector<NodeId>& nodes,
         std::uint32_t ranks_per_node, int seed)
      : graph_(graph),
        machine_(machine),
        nodes_(nodes),
        each_(ranks_per_node),
        seed_(seed),
        local_(graph.size(), -1),
        held_(nodes.size()),
        route_(machine.wiring(), *machine.routing) {}

  std::vector<RankId> map() {
    std::vector<RankId> ranks(graph_.size());
    std::vector<std::size_t> places(nodes_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::iota(places.begin(), places.end(), 0);
    assign(ranks, places);
    swap_nodes();
    ranks.clear();
    for (const auto& own : held_) ranks.insert(ranks.end(), own.begin(), own.end());
    return ranks;
  }

 private:
  [[nodiscard]] std::size_t room_at(std::size_t place) const {
    return std::min<std::size_t>(each_, graph_.size() - place * each_);
  }
  [[nodiscard]] SwitchId switch_at(std::size_t place) const {
    return machine_.wiring().switch_of(machine_.wiring().first_nic(nodes_[place]));
  }

  /// Reorders the places, and returns how many go to the first half: across a torus's longest side, else between groups
  /// or switches.
  [[nodiscard]] std::size_t halve_places(std::span<std::size_t> places) const {
    const Topology& topology = *machine_.topology;
    std::function<std::uint32_t(std::size_t)> key = [&](std::size_t place) {
      return topology.group_of(switch_at(place));
    };
    const auto kinds = [&](const auto& of) {
      std::vector<std::uint32_t> keys(places.size());
      std::transform(places.begin(), places.end(), keys.begin(), of);
      std::sort(keys.begin(), keys.end());
      return std::unique(keys.begin(), keys.end()) - keys.begin();
    };
    if (const auto* const torus = dynamic_cast<const Torus*>(&topology)) {
      for (std::size_t d = 1; d < torus->dimensions().size(); ++d) {
        const auto along = [=, this](std::size_t place) -> std::uint32_t {
          return torus->coordinates(switch_at(place))[d];
        };
        if (kinds(along) > kinds(key)) key = along;
      }
    }
    if (kinds(key) == 1) key = [this](std::size_t place) { return switch_at(place); };
    std::stable_sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
    const std::size_t middle = places.size() / 2;
    for (std::size_t away = 0; away < middle; ++away) {
      for (const std::size_t cut : {middle - away, middle + away}) {
        if (key(places[cut - 1]) != key(places[cut])) return cut;
      }
    }
    return middle;
  }

  /// Reorders the ranks so that little crosses between the `first` and the rest.
  void halve_ranks(std::span<RankId> ranks, std::size_t first) {
    for (std::size_t i = 0; i < ranks.size(); ++i) local_[ranks[i]] = static_cast<idx_t>(i);
    std::vector<idx_t> starts{0};
    std::vector<idx_t> others;
    std::vector<double> amounts;
    for (const RankId rank : ranks) {
      for (const auto& [other, amount] : graph_[rank]) {
        if (local_[other] < 0) continue;
        others.push_back(local_[other]);
        amounts.push_back(amount);
      }
      starts.push_back(static_cast<idx_t>(others.size()));
    }
    for (const RankId rank : ranks) local_[rank] = -1;
    if (others.empty()) return;
    // METIS sums weights in 32 bits.
    const double scale = 0x1p29 / std::accumulate(amounts.begin(), amounts.end(), 0.0);
    std::vector<idx_t> weights(amounts.size());
    std::transform(amounts.begin(), amounts.end(), weights.begin(),
                   [&](double amount) { return 1 + static_cast<idx_t>(amount * scale); });

    auto count = static_cast<idx_t>(ranks.size());
    idx_t constraints = 1;
    idx_t parts = 2;
    idx_t cut = 0;
    const real_t share = static_cast<real_t>(first) / static_cast<real_t>(count);
    std::array<real_t, 2> shares{share, 1 - share};
    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    options[METIS_OPTION_SEED] = seed_;
    options[METIS_OPTION_NCUTS] = 8;
    std::vector<idx_t> sides(ranks.size());
    if (METIS_PartGraphRecursive(&count, &constraints, starts.data(), others.data(), nullptr, nullptr, weights.data(),
                                 &parts, shares.data(), nullptr, options.data(), &cut, sides.data()) != METIS_OK)
      throw std::runtime_error("METIS could not cut the traffic graph");

    // Its halves may be a little uneven, so those who lean most to the other side stand nearest the cut.
    std::vector<std::tuple<idx_t, std::int64_t, RankId>> ranked;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      std::int64_t leaning = 0;
      for (auto edge = static_cast<std::size_t>(starts[i]); edge < static_cast<std::size_t>(starts[i + 1]); ++edge)
        leaning += sides[static_cast<std::size_t>(others[edge])] == 1 ? weights[edge] : -weights[edge];
      ranked.emplace_back(sides[i], leaning, ranks[i]);
    }
    std::sort(ranked.begin(), ranked.end());
    std::transform(ranked.begin(), ranked.end(), ranks.begin(), [](const auto& entry) { return std::get<2>(entry); });
  }

  void assign(std::span<RankId> ranks, std::span<std::size_t> places) {
    if (places.size() == 1) {
      held_[places[0]].assign(ranks.begin(), ranks.end());
      std::sort(held_[places[0]].begin(), held_[places[0]].end());
      return;
    }
    const std::size_t cut = halve_places(places);
    std::size_t room = 0;
    for (const std::size_t place : places.first(cut)) room += room_at(place);
    halve_ranks(ranks, room);
    assign(ranks.first(room), places.first(cut));
    assign(ranks.subspan(room), places.subspan(cut));
  }

  double distance(std::size_t a, std::size_t b) {
    const auto [known, fresh] = distances_.try_emplace(pack(switch_at(a), switch_at(b)));
    if (fresh) {
      const auto [from, to] =
          joined_nics(machine_, {machine_.wiring().first_nic(nodes_[a]), machine_.wiring().first_nic(nodes_[b])});
      known.value() = static_cast<double>(route_.find(from, to).size());
    }
    return known->second;
  }

  /// Halving knows nothing of where the other halves went, so neighbours may end up far apart. Annealing mends that.
  void swap_nodes() {
    const auto count = static_cast<std::uint32_t>(held_.size());
    std::vector<RankId> set_of(graph_.size());
    for (RankId set = 0; set < count; ++set) {
      for (const RankId rank : held_[set]) set_of[rank] = set;
    }
    std::vector<Traffic> between;
    for (RankId rank = 0; rank < graph_.size(); ++rank) {
      for (const auto& [other, amount] : graph_[rank])
        between.push_back({set_of[rank], set_of[other], 0, 0, Bytes(std::llround(amount))});
    }
    const TrafficGraph sets = graph_of(between, count, Bytes());
    std::vector<std::size_t> place_of(count);
    std::iota(place_of.begin(), place_of.end(), 0);
    const auto cost = [&](RankId set) {
      double sum = 0;
      for (const auto& [other, amount] : sets[set]) sum += amount * distance(place_of[set], place_of[other]);
      return sum;
    };
    double edges = 1;
    double total = 0;
    for (RankId set = 0; set < count; ++set) {
      edges += static_cast<double>(sets[set].size());
      for (const auto& edge : sets[set]) total += edge.second;
    }
    Random random(static_cast<std::uint64_t>(seed_), for_placement, 1);
    const auto tries = static_cast<std::int64_t>(std::min(3000.0 * count, 1e7 * count / edges));
    // With too few tries to cool again, heat would only undo the halving.
    const double heat = tries >= std::int64_t{1000} * count ? total / count / 2 : 0;
    for (std::int64_t left = tries; left > 0; --left) {
      const RankId a = random.below(count);
      const RankId b = random.below(count);
      if (held_[a].size() != held_[b].size()) continue;
      const double before = cost(a) + cost(b);
      std::swap(place_of[a], place_of[b]);
      const double warmth = heat * std::pow(static_cast<double>(left) / static_cast<double>(tries), 2);
      if (cost(a) + cost(b) >= before + random.exponential(warmth)) std::swap(place_of[a], place_of[b]);
    }
    const auto before = held_;
    for (RankId set = 0; set < count; ++set) held_[place_of[set]] = before[set];
  }

  const TrafficGraph& graph_;
  const Machine& machine_;
  const std::vector<NodeId>& nodes_;
  std::size_t each_;
  int seed_;
  std::vector<idx_t> local_;               // by rank: its number among those being halved
  std::vector<std::vector<RankId>> held_;  // by place in `nodes_`
  RouteFinder route_;
  HashMap<double> distances_;
};

}  // namespace

TrafficGraph graph_of(const std::vector<Traffic>& traffic, std::uint32_t ranks, Bytes for_message) {
  std::vector<std::map<RankId, double>> sums(ranks);
  for (const Traffic& entry : traffic) {
    const double amount = (entry.bytes + for_message * entry.messages).real();
    if (entry.from == entry.to || amount == 0) continue;
    sums[entry.from][entry.to] += amount;
    sums[entry.to][entry.from] += amount;
  }
  TrafficGraph graph;
  for (const auto& own : sums) graph.emplace_back(own.begin(), own.end());
  return graph;
}

std::vector<RankId> map_graph(const TrafficGraph& graph, const Machine& machine, const std::vector<NodeId>& nodes,
                              std::uint32_t ranks_per_node, int seed) {
  return Mapper(graph, machine, nodes, ranks_per_node, seed).map();
}

}  // namespace fabrisim
