#include <fmt/format.h>

#include <numeric>

#include "models/placement/rank_files.hpp"
#include "models/placement/rank_order.hpp"
#include "models/topology/torus.hpp"
#include "sim/containers/hash_map.hpp"
#include "tools/api/tuning.hpp"
#include "tools/studies/assumed_values.hpp"
#include "tools/studies/placement/graph_mapping.hpp"
#include "tools/studies/run_log.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {
namespace {

/// Within a node, ranks go by the cores that they `had`, if any, and else by their numbers.
std::vector<RankId> order_of(const std::vector<NodeId>& node_of, const std::vector<NodeId>& nodes,
                             const Placement& had = {}) {
  HashMap<std::size_t> place_of;
  for (std::size_t place = 0; place < nodes.size(); ++place) place_of[nodes[place]] = place;
  std::vector<RankId> order(node_of.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](RankId rank) { return std::pair(place_of[node_of[rank]], had.empty() ? 0 : had[rank].core); });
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

std::vector<AllocationTime> rank_allocations(const Scenario& best, const Execution& execution) {
  constexpr std::array policies{"first", "spread", "random", "random", "random"};
  std::vector<Scenario> trials(policies.size(), best);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].layout.allocation = policies.at(i);
    trials[i].seed += i > 2 ? i - 2 : 0;
  }
  const std::vector<TrialResult> results = run_trials(trials, execution);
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

constexpr std::string_view own_order = "as it is";

void check_format(RankFile format, const Topology& topology, const Execution& execution) {
  if (format == RankFile::blue_gene && topology.family() != "torus") throw InputError("--emit bluegene needs a torus");
  if (format >= RankFile::slurm && !topology.has_host_names())
    execution.warn("the machine does not name its hosts, so the file has node0, node1 and so on; set topology.hosts");
}

/// Each order once, the simpler first. `baseline` is a detailed run, and `nodes` are those that block placement fills.
std::vector<PlacementCandidate> candidates_for(const Result& baseline, const Machine& machine,
                                               const std::vector<NodeId>& nodes, JobSize size) {
  std::vector<PlacementCandidate> candidates;
  const auto add = [&](const std::string& name, std::vector<RankId> order) {
    const auto is_same = [&](const PlacementCandidate& known) { return known.order == order; };
    if (std::none_of(candidates.begin(), candidates.end(), is_same)) candidates.push_back({name, std::move(order)});
  };
  // An order fills the nodes in turn, so it cannot say that other nodes than the last have room left.
  const auto add_arranged = [&](const std::string& name, const std::vector<NodeId>& node_of,
                                const Placement& had = {}) {
    const std::vector<RankId> order = order_of(node_of, nodes, had);
    bool is_kept = true;
    for (std::size_t slot = 0; slot < order.size(); ++slot)
      is_kept = is_kept && node_of[order[slot]] == nodes[slot / size.ranks_per_node];
    add(is_kept ? name : name + ", refilled", order);
  };
  add_arranged(std::string(own_order), nodes_by_rank(baseline.placement()), baseline.placement());
  for (const std::string& name : standard_orders(*machine.topology))
    add_arranged(name, arrange_ranks(*machine.topology, name, size, nodes, Random(0, for_placement, 0)).nodes);
  const TrafficGraph by_bytes = graph_of(baseline.messages.traffic, size.ranks, Bytes(256));
  for (const int seed : {1, 2, 3})
    add(fmt::format("mapped by volume, try {}", seed), map_graph(by_bytes, machine, nodes, size.ranks_per_node, seed));
  add("mapped by messages", map_graph(graph_of(baseline.messages.traffic, size.ranks, mebibytes(16)), machine, nodes,
                                      size.ranks_per_node, 1));
  add("heaviest ranks scattered", order_of(scatter_heaviest(by_bytes, nodes, size.ranks_per_node), nodes));
  return candidates;
}

/// Puts the job's own order first if other assumed values could undo the gain of the best.
void prefer_own_unless_sure(std::vector<PlacementCandidate>& candidates, const Scenario& in_blocks,
                            const Execution& execution) {
  const auto own = std::ranges::find(candidates, own_order, &PlacementCandidate::name);
  if (own == candidates.begin() || own == candidates.end() || !own->result.is_done()) return;
  std::vector<Scenario> trials;
  for (const MachineConfig& machine : machines_in_doubt(*in_blocks.machine.resolve())) {
    for (const PlacementCandidate* const candidate : {&candidates.front(), &*own}) {
      Scenario& trial = trials.emplace_back(in_blocks);
      trial.machine = machine;
      trial.layout.order = candidate->order;
    }
  }
  const std::vector<TrialResult> results = run_trials(trials, execution);
  if (results[0].time < results[1].time && results[2].time < results[3].time) return;
  execution.warn(fmt::format("the order '{}' is quicker, but not with other assumed values, so it is not advised",
                             candidates.front().name));
  std::rotate(candidates.begin(), own, own + 1);
}

}  // namespace

PlacementAdvice tune_placement(const Scenario& scenario, const PlacementPlan& plan, const Execution& execution) {
  PlacementAdvice advice{begin_study(scenario, execution), plan};
  if (!scenario.layout.slots.empty()) throw InputError("a scenario that gives each rank's slot has no order to tune");
  check_format(plan.format, *advice.system->machine.topology, execution);
  Execution detailed = execution;
  detailed.detailed = true;
  const Result baseline = simulate(scenario, detailed);
  advice.baseline = baseline.time;

  Scenario in_blocks = scenario;
  in_blocks.layout.placement = "block";
  in_blocks.layout.order.clear();
  const PlacedScenario placed = place(in_blocks);
  advice.ranks_per_node = placed.job.ranks_per_node;
  advice.nodes = nodes_by_rank(placed.placement());
  advice.nodes.erase(std::unique(advice.nodes.begin(), advice.nodes.end()), advice.nodes.end());
  advice.candidates =
      candidates_for(baseline, placed.machine(), advice.nodes, {placed.workload().info().ranks, advice.ranks_per_node});

  std::vector<Scenario> trials(advice.candidates.size(), in_blocks);
  for (std::size_t i = 0; i < trials.size(); ++i) trials[i].layout.order = advice.candidates[i].order;
  const std::vector<TrialResult> results = run_trials(trials, execution);
  for (std::size_t i = 0; i < trials.size(); ++i) advice.candidates[i].result = results[i];
  const auto merit = [](const PlacementCandidate& candidate) {
    return std::pair(candidate.result.status, candidate.result.time);
  };
  std::stable_sort(advice.candidates.begin(), advice.candidates.end(),
                   [&](auto& a, auto& b) { return merit(a) < merit(b); });
  prefer_own_unless_sure(advice.candidates, in_blocks, execution);
  in_blocks.layout.order = advice.candidates.front().order;
  advice.allocations = rank_allocations(in_blocks, execution);
  advice.approximations = advice.candidates.front().result.approximations;
  if (plan.file.empty()) return advice;
  if (advice.has_order()) {
    advice.file = rank_file_text(plan.format, placed.machine(), advice.candidates.front().order, advice.nodes,
                                 advice.ranks_per_node);
  } else {
    execution.warn(
        fmt::format("{} is not written: every order of ranks on these nodes is slower than your own placement",
                    plan.file.string()));
  }
  return advice;
}

}  // namespace fabrisim
