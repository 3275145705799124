#include "models/transport/flow_transport.hpp"

#include <cmath>

namespace fabrisim {
namespace {

flow_wire::Numbers bandwidths_of(const Machine& machine) {
  flow_wire::Numbers bandwidths(machine.wiring().ports());
  for (PortId port = 0; port < bandwidths.size(); ++port) {
    if (machine.wiring().peer(port) != no_port) bandwidths[port] = machine.link_at(port).bandwidth.bytes_per_s / 1e9;
  }
  return bandwidths;
}

}  // namespace

FlowTransport::FlowTransport(Context& its_context)
    : WholeMessageTransport(its_context, Cause::fabric),
      solver_(machine.flow_solver, bandwidths_of(machine)),
      send_turn_(engine.add_handler<&FlowTransport::on_send_turn>(this)) {
  dynamic_cast<HeapEngine&>(engine).before_time_passes([this](std::optional<Time> next) { return run_flows(next); });
}

std::uint64_t FlowTransport::lane_of(Slot slot) const {
  const Message& message = transits[slot].message;
  return pack(message.from, 2 * message.to + (message.ordered ? 1 : 0));
}

void FlowTransport::send(const Message& message, Callback departed) {
  const Slot slot = begin(message);
  if (slot >= flows_.size()) flows_.resize(std::size_t{slot} + 1);
  flows_[slot] = {route.links(), departed};
  const NicId nic = transits[slot].message.from;
  post(take_send_turn(slot), nic, send_turn_, slot);
}

void FlowTransport::on_send_turn(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  solved_until_ = event.time;
  if (const auto [last, alone] = last_of_lane_.try_emplace(lane_of(slot), slot); alone) {
    start(slot);
  } else {
    flows_[std::exchange(last.value(), slot)].follower = slot;
  }
}

void FlowTransport::start(Slot slot) {
  const std::vector<PortId>& links = flows_[slot].route;
  // SimGrid never starts an empty flow.
  request_.insert(request_.end(), {static_cast<double>(slot), std::max(transits[slot].wire_bytes.real(), 1.0),
                                   static_cast<double>(links.size())});
  request_.insert(request_.end(), links.begin(), links.end());
  ++running_;
}

bool FlowTransport::run_flows(std::optional<Time> until) {
  if (running_ == 0 || until == solved_until_) return false;
  request_.front() = until ? (*until - solved_until_).real() / 1e3 : -1;
  const flow_wire::Numbers answer = solver_.ask(request_);
  request_.resize(1);
  const Time reached = within_limit(solved_until_ + picoseconds(std::llround(answer.front() * 1e3)));
  solved_until_ = until && (answer.size() == 1 || reached > *until) ? *until : reached;
  for (std::size_t i = 1; i < answer.size(); ++i) end(static_cast<Slot>(answer[i]));
  return answer.size() > 1;
}

void FlowTransport::end(Slot slot) {
  --running_;
  if (const Slot follower = flows_[slot].follower; follower != no_slot) {
    start(follower);
  } else {
    last_of_lane_.erase(lane_of(slot));
  }
  depart_at(solved_until_, slot, flows_[slot].departed);
  arrive_at(solved_until_ + transits[slot].latency, slot);
}

}  // namespace fabrisim
