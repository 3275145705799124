#include "tools/studies/saturate.hpp"

#include "models/network/fabric.hpp"
#include "models/network/synthetic_traffic.hpp"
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
  Saturation result{warm_up_for(machine, plan.duration), {}, 0};
  const Time end = result.warm_up + plan.duration;
  if (plan.duration.zero() || end > SyntheticTraffic::longest) {
    throw InputError("--duration must be above 0, and with its warm-up of {} within the limit of {}",
                     show(result.warm_up), show(SyntheticTraffic::longest));
  }
  const Destinations destinations = plan.pattern.make(*machine.topology, plan.seed);
  for (const double load : plan.loads) {
    const std::unique_ptr<Engine> engine = execution.engine(machine.engine_shape());
    Fabric fabric(machine, *engine, plan.seed);
    const SyntheticTraffic traffic(machine, *engine, fabric.nics(), {destinations, load, result.warm_up, end},
                                   plan.seed);
    const double capacity = traffic.sending_capacity().bytes_per_s * to_seconds(plan.duration);
    if (capacity == 0) throw InputError("on this machine, no NIC has a partner in --pattern {}", plan.pattern.name);
    engine->stop_at(end);
    execution.drive(*engine);
    const Bytes delivered = machine.packet.full() * traffic.latency().count();
    result.points.push_back({load, delivered.real() / capacity, traffic.latency()});
    result.switch_crossings += fabric.switches().crossings();
  }
  return result;
}

}  // namespace fabrisim
