#include "models/network/network.hpp"

#include "models/network/analytic_transport.hpp"
#include "models/network/flow_transport.hpp"
#include "models/network/packet_transport.hpp"

namespace fabrisim {

Network make_network(const Machine& machine, const EngineFactory& engines, std::uint64_t seed, const Sharing& sharing) {
  if (machine.model == NetworkModel::flow) {
    auto engine = std::make_unique<HeapEngine>(machine.engine_shape());
    auto transport = std::make_unique<FlowTransport>(machine, *engine);
    return {std::move(engine), std::move(transport)};
  }
  Network network{engines(machine.engine_shape())};
  if (machine.model == NetworkModel::analytic) {
    network.transport = std::make_unique<AnalyticTransport>(machine, *network.engine);
  } else {
    auto transport = std::make_unique<PacketTransport>(machine, *network.engine, seed, sharing);
    network.fabric = &transport->fabric();
    network.transport = std::move(transport);
  }
  return network;
}

std::vector<std::string> left_out_by_model(const Machine& machine) {
  if (machine.model == NetworkModel::packet) return {};
  std::vector<std::string> sentences{
      machine.model == NetworkModel::flow
          ? "The flow model has no buffers, so congestion does not spread to other links."
          : "The analytic model has no contention within the fabric."};
  if (machine.routing->traits().adapts)
    sentences.push_back("This model cannot follow " + machine.routing_name +
                        " routing; every message takes its deterministic route.");
  if (machine.congestion_control) sentences.emplace_back("This model has no congestion control.");
  return sentences;
}

}  // namespace fabrisim
