#include "models/transport/network.hpp"

#include "models/transport/analytic_transport.hpp"
#include "models/transport/flow_transport.hpp"
#include "models/transport/packet_transport.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

bool takes_several_paths(const Machine& machine) {
  return machine.routing->traits().adapts || machine.steering.entropies > 1;
}

}  // namespace

Network make_network(Context& context, std::uint64_t seed, const Sharing& sharing, std::int64_t longest_train) {
  // One route for each pair is several times too slow where the real routing spreads traffic.
  if (context.machine.model == NetworkModel::flow && takes_several_paths(context.machine))
    throw InputError(
        "--model flow cannot follow the {} routing of {}; use --model packet, or --set routing.algorithm=deterministic",
        context.machine.routing_name, context.machine.name);
  if (context.machine.model == NetworkModel::flow) return {std::make_unique<FlowTransport>(context)};
  if (context.machine.model == NetworkModel::analytic) return {std::make_unique<AnalyticTransport>(context)};
  auto transport = std::make_unique<PacketTransport>(context, seed, sharing, longest_train);
  Fabric* const fabric = &transport->fabric();
  return {std::move(transport), fabric};
}

std::vector<std::string> left_out_by_model(const Machine& machine) {
  if (has_packets(machine.model)) return {};
  std::vector<std::string> sentences{
      machine.model == NetworkModel::flow
          ? "The flow model has no buffers, so congestion does not spread to other links."
          : "The analytic model has no contention within the fabric."};
  if (takes_several_paths(machine) && machine.model == NetworkModel::analytic)
    sentences.push_back("This model cannot follow " + machine.routing_name +
                        " routing; every message takes its deterministic route.");
  if (machine.congestion_control.kind != CongestionControlSpec::Kind::none)
    sentences.emplace_back("This model has no congestion control.");
  if (!machine.has_credits()) sentences.emplace_back("This model has no pauses and no trimming.");
  return sentences;
}

}  // namespace fabrisim
