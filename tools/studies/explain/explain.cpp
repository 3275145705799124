#include <fmt/format.h>
#include <cmath>

#include "sim/text.hpp"
#include "tools/api/run.hpp"
#include "tools/studies/explain/sensitivity.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {
namespace {

/// Those of the topology, without the entries for slowed links.
std::span<const LinkSpec> link_classes_of(const Machine& machine) {
  return std::span(machine.links).first(machine.topology->link_classes().size());
}

void scale_bandwidth(MachineConfig& config, const Machine& machine, double factor) {
  const auto scaled = [&](Bandwidth bandwidth) { return Bandwidth{std::min(bandwidth.bytes_per_s * factor, 1e18)}; };
  config.set("links.efficiency", 1);  // the machine's bandwidths have it already
  if (machine.nic.dma_bandwidth) config.set("nic.dma_bandwidth", scaled(*machine.nic.dma_bandwidth));
  if (machine.nic.host_bandwidth) config.set("nic.host_bandwidth", scaled(*machine.nic.host_bandwidth));
  if (machine.node.io_bandwidth) config.set("node.io_bandwidth", scaled(*machine.node.io_bandwidth));
  for (const LinkSpec& link : link_classes_of(machine))
    config.set(fmt::format("links.{}.bandwidth", link.name), scaled(link.bandwidth));
}

void scale_latency(MachineConfig& config, const Machine& machine, double factor) {
  const auto scaled = [&](Time time) { return Time(std::llrint(time.real() * factor)); };
  for (const LinkSpec& link : link_classes_of(machine))
    config.set(fmt::format("links.{}.latency", link.name), std::max(scaled(link.latency), nanoseconds(1)));
  config.set("switch.latency", scaled(machine.switches.latency))
      .set("nic.latency", scaled(machine.nic.latency))
      .set("nic.host_latency", scaled(machine.nic.host_latency))
      .set("nic.fetch_latency", scaled(machine.nic.fetch_latency));
  if (machine.offload) config.set("offload.hop_latency", scaled(machine.offload->hop_latency));
}

/// By rank, the one factor that brings its computing over the whole run to the mean. Empty if all are there already.
std::vector<double> balancing_scales(const Result& run) {
  const double mean = run.mean_over_ranks([](const RankTimes& rank) { return rank.compute; }).real();
  std::vector<double> scales = run.scenario().rank_compute_scales;
  if (std::ranges::max(run.ranks, {}, &RankTimes::compute).compute.real() <= 1.001 * mean) return {};
  scales.resize(run.ranks.size(), 1);
  for (std::size_t rank = 0; rank < scales.size(); ++rank)
    scales[rank] *= mean / std::max(1.0, run.ranks[rank].compute.real());
  return scales;
}

std::vector<WhatIf> run_what_ifs(const Scenario& scenario, const Result& run, const Execution& execution) {
  const Machine& machine = run.machine();
  std::vector<WhatIf> all;
  std::vector<Scenario> changed;
  const auto add = [&](const std::string& name, const std::string& words) -> Scenario& {
    all.push_back({name, words});
    return changed.emplace_back(scenario);
  };

  Scenario& ideal = add("ideal-network", "an ideal network");
  scale_bandwidth(ideal.machine, machine, 1e9);
  scale_latency(ideal.machine, machine, 0);
  ideal.machine.set("nic.message_rate", Rate{1e12}).set("nic.dma_overhead", Time()).use_model(NetworkModel::analytic);
  ideal.neighbours.clear();
  if (ideal.jobs) ideal.jobs->is_quiet = true;
  ideal.background = 0;
  ideal.copies = 0;
  ideal.traffic_class = ideal.neighbour_class = "";

  Scenario& wider = add("double-bandwidth", "twice the bandwidth");
  scale_bandwidth(wider.machine, machine, 2);
  wider.background /= 2;  // it is a share of a link
  scale_latency(add("half-latency", "half the latency").machine, machine, 0.5);
  if (has_packets(machine.model)) {
    const std::string other = machine.routing->traits().adapts ? "deterministic" : "adaptive";
    add(other + "-routing", other + " routing").machine.set("routing.algorithm", other);
  }
  if (has_packets(machine.model) && machine.routing_name == "ecmp") {
    add("spraying", "spraying").machine.set("routing.algorithm", "spray").set("routing.balance", "oblivious");
    const std::uint32_t flows = std::min(256U, 8 * machine.steering.entropies);
    add("more-flows", fmt::format("{} flows a pair", flows)).machine.set("routing.flows_per_pair", flows);
  }
  if (lower(scenario.layout.allocation) != "first")
    add("compact-allocation", "a compact allocation").layout.allocation = "first";
  if (std::vector<double> scales = balancing_scales(run); !scales.empty())
    add("perfect-balance", "each rank's total computing at the mean").rank_compute_scales = std::move(scales);

  const std::vector<TrialResult> results = run_trials(changed, execution);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].result = results[i];
    if (!results[i].is_done()) execution.warn(fmt::format("with {}: {}", all[i].words, results[i].why));
  }
  return all;
}

}  // namespace

Explanation explain(const Scenario& scenario, const Execution& execution) {
  Execution detailed = execution;
  detailed.detailed = detailed.profiles_calls = true;
  Explanation explanation{run(scenario, detailed)};
  explanation.what_ifs = run_what_ifs(scenario, explanation.run, execution);
  explanation.efficiency = efficiency_of(explanation.run, execution);
  explanation.latency_tolerance = latency_tolerance_of(explanation.run, execution);
  return explanation;
}

}  // namespace fabrisim
