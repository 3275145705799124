#include "tools/studies/placement/best_placement.hpp"

#include <fmt/format.h>

#include <numeric>

#include "models/placement/rank_order.hpp"
#include "models/topology/torus.hpp"
#include "sim/text.hpp"
#include "tools/studies/placement/graph_mapping.hpp"

namespace fabrisim {
namespace {

std::vector<RankId> order_of(const std::vector<NodeId>& node_of, const std::vector<NodeId>& nodes) {
  HashMap<std::size_t> place_of;
  for (std::size_t place = 0; place < nodes.size(); ++place) place_of[nodes[place]] = place;
  std::vector<RankId> order(node_of.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](RankId a, RankId b) { return place_of[node_of[a]] < place_of[node_of[b]]; });
  return order;
}

std::vector<NodeId> nodes_by_rank(const Placement& placement) {
  std::vector<NodeId> node_of(placement.size());
  std::transform(placement.begin(), placement.end(), node_of.begin(), [](RankSlot slot) { return slot.node; });
  return node_of;
}

std::vector<std::string> standard_orders(const Topology& topology) {
  std::vector<std::string> names{"block", "cyclic", "folded"};
  if (const auto* const torus = dynamic_cast<const Torus*>(&topology)) {
    std::string letters = std::string("ABCDEFGHIJKLMNOPQRS").substr(0, torus->dimensions().size());
    for (std::size_t turn = 0; turn < letters.size(); ++turn) {
      names.insert(names.end(), {letters + "T", std::string(letters.rbegin(), letters.rend()) + "T"});
      std::rotate(letters.begin(), letters.begin() + 1, letters.end());
    }
  }
  return names;
}

/// Deals the ranks out to the nodes, those with most traffic first.
std::vector<NodeId> scatter_heaviest(const TrafficGraph& graph, const std::vector<NodeId>& nodes,
                                     std::uint32_t ranks_per_node) {
  std::vector<std::pair<double, RankId>> loads;
  for (RankId rank = 0; rank < graph.size(); ++rank) {
    loads.emplace_back(0, rank);
    for (const auto& edge : graph[rank]) loads.back().first -= edge.second;
  }
  std::sort(loads.begin(), loads.end());
  std::vector<NodeId> node_of(graph.size());
  auto next = loads.begin();
  for (std::size_t round = 0; round < ranks_per_node; ++round) {
    for (std::size_t turn = 0; turn < nodes.size(); ++turn) {
      const std::size_t place = round % 2 == 0 ? turn : nodes.size() - 1 - turn;
      if (place * ranks_per_node + round < graph.size()) node_of[next++->second] = nodes[place];
    }
  }
  return node_of;
}

std::vector<AllocationTime> rank_allocations(const Trial& best, const TrialRunner& runner) {
  constexpr std::array policies{"first", "spread", "random", "random", "random"};
  std::vector<Trial> trials(policies.size(), best);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].choice.job.allocation = policies.at(i);
    trials[i].choice.job.seed += i > 2 ? i - 2 : 0;
  }
  const std::vector<TrialResult> results = runner.run(trials);
  std::map<std::string, std::vector<Time>> by_policy;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (results[i].is_done()) by_policy[policies.at(i)].push_back(results[i].time);
  }
  std::vector<AllocationTime> ranked;
  ranked.reserve(by_policy.size());
  for (const auto& [policy, times] : by_policy)
    ranked.push_back({policy, std::accumulate(times.begin(), times.end(), Time()) / std::ssize(times),
                      *std::max_element(times.begin(), times.end())});
  std::stable_sort(ranked.begin(), ranked.end(), [](auto& a, auto& b) { return a.mean < b.mean; });
  return ranked;
}

}  // namespace

PlacementAdvice tune_placement(const Trial& trial, std::optional<Setup>& setup, const TrialRunner& runner) {
  Execution detailed = runner.execution;
  detailed.detailed = true;
  const Result baseline = simulate(setup.emplace(trial.choice, runner.catalog).arrange(*trial.workload), detailed);
  const std::vector<NodeId> baseline_nodes = nodes_by_rank(setup->job().placement);

  Trial in_blocks = trial;
  in_blocks.choice.job.placement = "block";
  const Machine& machine = setup.emplace(in_blocks.choice, runner.catalog).arrange(*trial.workload).machine;
  PlacementAdvice advice{baseline.time, {}, nodes_by_rank(setup->job().placement), {}};
  std::vector<NodeId>& nodes = advice.nodes;
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  const JobSize size{trial.workload->info().ranks, setup->job().ranks_per_node};

  const auto add = [&](const std::string& name, std::vector<RankId> order) {
    const auto is_same = [&](const PlacementCandidate& known) { return known.order == order; };
    if (std::none_of(advice.candidates.begin(), advice.candidates.end(), is_same))
      advice.candidates.push_back({name, std::move(order)});
  };
  // An order fills the nodes in turn, so it cannot say that other nodes than the last have room left.
  const auto add_arranged = [&](const std::string& name, const std::vector<NodeId>& node_of) {
    const std::vector<RankId> order = order_of(node_of, nodes);
    bool is_kept = true;
    for (std::size_t slot = 0; slot < order.size(); ++slot)
      is_kept = is_kept && node_of[order[slot]] == nodes[slot / size.ranks_per_node];
    add(is_kept ? name : name + ", refilled", order);
  };
  add_arranged("as it is", baseline_nodes);
  for (const std::string& name : standard_orders(*machine.topology))
    add_arranged(name, arrange_ranks(*machine.topology, name, size, nodes, Random(0, for_placement, 0)));
  const TrafficGraph by_bytes = graph_of(baseline.messages.traffic, size.ranks, Bytes(256));
  for (const int seed : {1, 2, 3})
    add(fmt::format("mapped by volume, try {}", seed), map_graph(by_bytes, machine, nodes, size.ranks_per_node, seed));
  add("mapped by messages", map_graph(graph_of(baseline.messages.traffic, size.ranks, mebibytes(16)), machine, nodes,
                                      size.ranks_per_node, 1));
  add("heaviest ranks scattered", order_of(scatter_heaviest(by_bytes, nodes, size.ranks_per_node), nodes));

  std::vector<Trial> trials(advice.candidates.size(), in_blocks);
  for (std::size_t i = 0; i < trials.size(); ++i) trials[i].choice.job.order = advice.candidates[i].order;
  const std::vector<TrialResult> results = runner.run(trials);
  for (std::size_t i = 0; i < trials.size(); ++i) advice.candidates[i].result = results[i];
  const auto standing = [](const PlacementCandidate& candidate) {
    return std::pair(candidate.result.status, candidate.result.time);
  };
  std::stable_sort(advice.candidates.begin(), advice.candidates.end(),
                   [&](auto& a, auto& b) { return standing(a) < standing(b); });
  in_blocks.choice.job.order = advice.candidates.front().order;
  advice.allocations = rank_allocations(in_blocks, runner);
  return advice;
}

}  // namespace fabrisim
