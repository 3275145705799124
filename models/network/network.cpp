#include "models/network/network.hpp"

#include "models/network/analytic_transport.hpp"
#include "models/network/flow_transport.hpp"
#include "models/network/packet_transport.hpp"
#include "sim/error.hpp"

namespace fabrisim {

Network make_network(Stage& stage, std::uint64_t seed, const Sharing& sharing) {
  // One route for each pair is several times too slow where the real routing spreads traffic.
  if (stage.machine.model == NetworkModel::flow && stage.machine.routing->traits().adapts)
    throw InputError(
        "--model flow cannot follow the {} routing of {}; use --model packet, or --set routing.algorithm=deterministic",
        stage.machine.routing_name, stage.machine.name);
  if (stage.machine.model == NetworkModel::flow) return {std::make_unique<FlowTransport>(stage)};
  if (stage.machine.model == NetworkModel::analytic) return {std::make_unique<AnalyticTransport>(stage)};
  auto transport = std::make_unique<PacketTransport>(stage, seed, sharing);
  Fabric* const fabric = &transport->fabric();
  return {std::move(transport), fabric};
}

std::vector<std::string> left_out_by_model(const Machine& machine) {
  if (machine.model == NetworkModel::packet) return {};
  std::vector<std::string> sentences{
      machine.model == NetworkModel::flow
          ? "The flow model has no buffers, so congestion does not spread to other links."
          : "The analytic model has no contention within the fabric."};
  if (machine.routing->traits().adapts && machine.model == NetworkModel::analytic)
    sentences.push_back("This model cannot follow " + machine.routing_name +
                        " routing; every message takes its deterministic route.");
  if (machine.congestion_control) sentences.emplace_back("This model has no congestion control.");
  return sentences;
}

}  // namespace fabrisim
