#include "tools/studies/saturate.hpp"

#include "models/network/fabric.hpp"
#include "models/network/synthetic_traffic.hpp"
#include "models/reach.hpp"
#include "mpi_replay/job.hpp"
#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace fabrisim {
namespace {

/// Long enough for buffers to fill and for the first packets to cross the machine several times.
Time warm_up_for(const Machine& machine, Time duration) {
  Time hop;
  for (const LinkSpec& link : machine.links) {
    hop = std::max(hop, machine.packet.full() / link.bandwidth + link.latency + machine.switches.latency);
  }
  return std::max(duration / 4, hop * 200 + machine.nic.latency * 2);
}

}  // namespace

Saturation saturate(const Machine& machine, const SaturationPlan& plan, const Execution& execution) {
  if (machine.model != NetworkModel::packet)
    throw InputError("saturate offers single packets, so it needs --model packet");
  Saturation result{warm_up_for(machine, plan.duration), {}, 0};
  const Time end = result.warm_up + plan.duration;
  if (plan.duration.zero() || end > SyntheticTraffic::longest) {
    throw InputError("--duration must be above 0, and with its warm-up of {} within the limit of {}",
                     show(result.warm_up), show(SyntheticTraffic::longest));
  }
  const Destinations destinations = plan.pattern.make(*machine.topology, plan.seed);
  require_joined(machine, free_nodes(machine, {}));
  const auto keeps_up_with = [&](double load) {
    const std::unique_ptr<Engine> engine = execution.engine(machine.engine_shape());
    Fabric fabric(machine, *engine, plan.seed);
    const SyntheticTraffic traffic(machine, *engine, fabric.nics(), {destinations, load, result.warm_up, end},
                                   plan.seed);
    if (!traffic.has_senders())
      throw InputError("on this machine, no NIC has a partner in --pattern {}", plan.pattern.name);
    engine->stop_at(end);
    execution.drive(*engine);
    result.points.push_back({load, traffic.accepted(plan.duration), traffic.latency()});
    result.switch_crossings += fabric.switches().crossings();
    // The count of packets made is itself random, so three standard deviations are allowed for.
    const double noise = 3 / std::sqrt(static_cast<double>(traffic.latency().count() + 1));
    return traffic.latency().count() > 0 && result.points.back().accepted >= load * (0.995 - noise) &&
           !traffic.some_nic_lags();
  };
  for (const double load : plan.loads) keeps_up_with(load);
  if (!plan.loads.empty()) return result;

  double below = 0;
  double above = 1;
  while (above - below > 0.015 * above && above > 1e-4) {
    const double load = (below + above) / 2;
    (keeps_up_with(load) ? below : above) = load;
  }
  result.saturates_at = below;
  std::sort(result.points.begin(), result.points.end(), [](auto& a, auto& b) { return a.offered < b.offered; });
  return result;
}

}  // namespace fabrisim
