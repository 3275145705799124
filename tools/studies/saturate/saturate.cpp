#include "models/fabric/fabric.hpp"
#include "models/fabric/synthetic_traffic.hpp"
#include "models/fabric/traffic_pattern.hpp"
#include "models/machine/reach.hpp"
#include "mpi_replay/scenario/job.hpp"
#include "mpi_replay/scenario/partitioned_run.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/api/benchmarks.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

constexpr double usual_bisections = 8;

struct LoadedFabric {
  LoadedFabric(Context& context, const OfferedLoad& load, std::uint64_t seed)
      : fabric(context, seed), traffic(context, fabric.nics(), load, seed) {}
  Fabric fabric;
  SyntheticTraffic traffic;
};

/// Long enough for buffers to fill and for the first packets to cross the machine several times.
Time warm_up_for(const Machine& machine, Time duration) {
  Time hop;
  for (const LinkSpec& link : machine.links) {
    hop = std::max(hop, machine.packet.full() / link.bandwidth + link.latency + machine.switches.latency);
  }
  return std::max(duration / 4, hop * 200 + machine.nic.latency * 2);
}

/// The time on the cables of a long route.
Time longest_flight(const Machine& machine) {
  Time longest;
  for (const std::vector<PortId>& route : sample_of_routes(machine)) {
    Time own;
    for (const PortId port : route) own += machine.link_at(port).latency;
    longest = std::max(longest, own);
  }
  return longest;
}

void measure(Saturation& result, const TrafficPattern& pattern, const Execution& execution) {
  const Machine& machine = result.system->machine;
  const SaturationPlan& plan = result.plan;
  if (!has_packets(machine.model))
    throw InputError("saturate offers single packets, so it needs --model packet or hybrid");
  result.warm_up = warm_up_for(machine, plan.duration);
  const Time end = result.warm_up + plan.duration;
  if (plan.duration.zero() || end > SyntheticTraffic::longest) {
    throw InputError("--duration must be above 0, and with its warm-up of {} within the limit of {}",
                     show(result.warm_up), show(SyntheticTraffic::longest));
  }
  const Destinations destinations = pattern.make(*machine.topology, plan.seed);
  const std::vector<NodeId> nodes = free_nodes(machine, {});
  require_joined(machine, nodes);
  const double in_flight = longest_flight(machine).real() / end.real();
  const auto keeps_up_with = [&](double load) {
    PartitionedRun run(machine, nodes, execution);
    const auto parts = run.build<LoadedFabric>(
        OfferedLoad{destinations, load, result.warm_up, end, {}, false, plan.ordered}, plan.seed);
    run.stop_at(end);
    const auto done = static_cast<double>(result.points.size());
    const double runs =
        std::max(done + 1, plan.loads.empty() ? usual_bisections : static_cast<double>(plan.loads.size()));
    while (run.advance([&] { return (done + run.now().real() / end.real()) / runs; })) continue;
    const TrafficCounts counts = run.merged(parts, [](const LoadedFabric& part) { return part.traffic.counts(); });
    if (counts.sending_capacity.bytes_per_s == 0)
      throw InputError("on this machine, no NIC has a partner in --pattern {}", pattern.name);
    result.points.push_back({load, counts.accepted(machine, plan.duration), counts.latency});
    result.switch_crossings +=
        run.merged(parts,
                   [](const LoadedFabric& part) {
                     return NetworkCounters{.switch_crossings = part.fabric.switches().crossings()};
                   })
            .switch_crossings;
    // The count of packets made is itself random, so three standard deviations are allowed for.
    const double noise = 3 / std::sqrt(static_cast<double>(counts.latency.count() + 1));
    return counts.latency.count() > 0 && result.points.back().accepted >= load * (0.995 - noise) &&
           !counts.some_nic_lags(in_flight);
  };
  for (const double load : plan.loads) keeps_up_with(load);
  if (!plan.loads.empty()) return;

  double below = 0;
  double above = 1;
  while (above - below > 0.015 * above && above > 1e-4) {
    const double load = (below + above) / 2;
    (keeps_up_with(load) ? below : above) = load;
  }
  result.saturates_at = below;
  std::sort(result.points.begin(), result.points.end(), [](auto& a, auto& b) { return a.offered < b.offered; });
}

}  // namespace

Saturation saturate(const MachineConfig& machine, const SaturationPlan& plan, const Execution& execution) {
  Saturation result{begin_study(machine, execution), plan};
  result.scenario.seed = plan.seed;
  const auto is_of_messages = [](const Settings::Values& values) {
    return std::any_of(values.begin(), values.end(), [](const auto& entry) {
      return entry.first.starts_with("mpi") || entry.first == "nic.message_rate";
    });
  };
  if (!machine.library_name().empty() ||
      std::any_of(machine.overrides().begin(), machine.overrides().end(), is_of_messages))
    execution.warn("saturate sends packets, not messages, so MPI's settings and nic.message_rate have no effect");
  const TrafficPattern& pattern = traffic_patterns()[at_place(
      "--pattern", [&] { return index_among(names_of(traffic_patterns()), plan.pattern); })];
  result.plan.pattern = pattern.name;
  for (const double load : plan.loads) {
    if (std::isnan(load) || load <= 0 || load > 1)
      throw InputError("--loads: {} is not a share of a link; give loads above 0 and up to 1", load);
  }
  measure(result, pattern, execution);
  for (const auto& [offered, accepted, latency] : result.points) {
    if (latency.count() < 1000)
      execution.warn(
          fmt::format("only {} arrived at load {}; lengthen --duration", counted(latency.count(), "packet"), offered));
  }
  return result;
}

}  // namespace fabrisim
