#include "tools/studies/explain/what_if.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

void scale_bandwidth(ScenarioChoice& choice, const Machine& machine, double factor) {
  choice.system.assignments.emplace_back("links.efficiency=1");  // the machine's bandwidths have it already
  if (machine.nic.dma_bandwidth)
    choice.system.assignments.push_back(
        fmt::format("nic.dma_bandwidth={} B/s", std::min(machine.nic.dma_bandwidth->bytes_per_s * factor, 1e18)));
  for (const LinkSpec& link : std::span(machine.links).first(machine.topology->link_classes().size())) {
    choice.system.assignments.push_back(
        fmt::format("links.{}.bandwidth={} B/s", link.name, std::min(link.bandwidth.bytes_per_s * factor, 1e18)));
  }
}

void scale_latency(ScenarioChoice& choice, const Machine& machine, double factor) {
  const auto set = [&](const std::string& key, Time time, Time least) {
    choice.system.assignments.push_back(fmt::format("{}={:.0f} ps", key, std::max(time.real() * factor, least.real())));
  };
  for (const LinkSpec& link : std::span(machine.links).first(machine.topology->link_classes().size()))
    set(fmt::format("links.{}.latency", link.name), link.latency, nanoseconds(1));
  set("switch.latency", machine.switches.latency, Time());
  set("nic.latency", machine.nic.latency, Time());
  set("nic.fetch_latency", machine.nic.fetch_latency, Time());
  if (machine.offload) set("offload.hop_latency", machine.offload->hop_latency, Time());
}

}  // namespace

std::vector<WhatIf> run_what_ifs(const Trial& trial, const Machine& machine, const TrialRunner& runner) {
  std::vector<WhatIf> all;
  std::vector<Trial> trials;
  const auto add = [&](const std::string& name, const std::string& words) -> ScenarioChoice& {
    all.push_back({name, words});
    return trials.emplace_back(trial).choice;
  };

  ScenarioChoice& ideal = add("ideal-network", "an ideal network");
  scale_bandwidth(ideal, machine, 1e9);
  scale_latency(ideal, machine, 0);
  ideal.system.assignments.emplace_back("nic={message_rate: 1e12 /s, dma_overhead: 0 ns}");
  ideal.system.model = NetworkModel::analytic;
  ideal.neighbours.clear();
  ideal.background = 0;
  ideal.traffic_class = ideal.neighbour_class = "";

  scale_bandwidth(add("double-bandwidth", "twice the bandwidth"), machine, 2);
  scale_latency(add("half-latency", "half the latency"), machine, 0.5);
  if (machine.model == NetworkModel::packet) {
    const std::string other = machine.routing->traits().adapts ? "deterministic" : "adaptive";
    add(other + "-routing", other + " routing").system.assignments.push_back("routing.algorithm=" + other);
  }
  if (lower(trial.choice.job.allocation) != "first")
    add("compact-allocation", "a compact allocation").job.allocation = "first";

  const std::vector<TrialResult> results = runner.run(trials);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].result = results[i];
  return all;
}

}  // namespace fabrisim
