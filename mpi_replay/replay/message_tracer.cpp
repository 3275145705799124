#include "mpi_replay/replay/message_tracer.hpp"

#include <algorithm>
#include <utility>

#include "models/node/endpoint.hpp"
#include "models/routing/idle_route.hpp"
#include "models/transport/transport.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {

MessageTracer::MessageTracer(const Context& context, MessageName name, const Placement& placement)
    : machine_(context.machine),
      wiring_(context.wiring),
      engine_(context.engine),
      placement_(placement),
      trace_{name, {}} {
  if (const RankId highest = std::max(name.from, name.to); highest >= placement.size())
    throw InputError("--trace-message: there is no rank {}; the workload has ranks 0 to {}", highest,
                     placement.size() - 1);
  if (name.number < 1) throw InputError("--trace-message: messages are counted from 1");
}

MessageTrace MessageTracer::trace() const {
  const auto [from, to, number] = trace_.name;
  if (sent_ > 0 && sent_ < number)
    throw InputError("--trace-message: rank {} sends rank {} only {}", from, to, counted(sent_, "message"));
  if (sent_ == 0) {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> others;
    for (const RankId rank : receivers_) {
      if (others.size() <= most_named) others.push_back(others.size() < most_named ? std::to_string(rank) : "...");
    }
    throw InputError("--trace-message: rank {} sends rank {} no message; it sends {}", from, to,
                     others.empty() ? "none at all (one-sided calls and collectives in the switches do not count)"
                                    : "to " + join(others));
  }
  // The engine may run different units' events of one instant in any order.
  const auto order = [&](const TraceStep& step) {
    const bool at_switch = step.kind == TraceStep::Kind::switch_forward;
    return std::pair(step.time,
                     at_switch ? wiring_.owner(step.input) : wiring_.unit_of_node(placement_[step.rank].node));
  };
  MessageTrace sorted = trace_;
  std::ranges::stable_sort(sorted.steps, {}, order);
  return sorted;
}

TraceStep& MessageTracer::add(TraceStep::Kind kind, RankId rank, std::optional<std::size_t> transfer) {
  return trace_.steps.emplace_back(TraceStep{kind, engine_.now(), rank, transfer});
}

bool MessageTracer::follows(RankId from, RankId to, const SentMessage& message) {
  if (from != trace_.name.from) return false;
  receivers_.insert(to);
  if (to != trace_.name.to || ++sent_ != trace_.name.number) return false;
  trace_.message = message;
  add(TraceStep::Kind::send_call, from, {});
  return true;
}

void MessageTracer::on_library_step(const LibraryStep& step) {
  std::optional<std::size_t> transfer;
  if (step.kind == TraceStep::Kind::transfer_start) {
    transfer = starting_ = trace_.transfers.size();
    trace_.transfers.push_back(step.transfer);
  } else if (step.kind == TraceStep::Kind::transfer_end) {
    transfer = end_transfer(step.transfer);
  }
  add(step.kind, step.rank, transfer);
}

// The network names what it delivers. Within a node, transfers of one role arrive in the order of their starts.
std::size_t MessageTracer::end_transfer(const TracedTransfer& ended) {
  if (const auto delivered = std::exchange(delivering_, {})) return *delivered;
  const auto found =
      std::ranges::find(within_node_, ended.role, [&](std::size_t index) { return trace_.transfers[index].role; });
  if (found == within_node_.end()) throw std::logic_error("a traced transfer ends that never started");
  const std::size_t index = *found;
  within_node_.erase(found);
  return index;
}

void MessageTracer::on_local_transfer(Device device) {
  const auto transfer = std::exchange(starting_, {});
  if (!transfer) return;
  within_node_.push_back(*transfer);
  add(device == Device::gpu ? TraceStep::Kind::gpu_link : TraceStep::Kind::shared_memory, trace_.steps.back().rank,
      transfer);
}

void MessageTracer::on_network_send(std::uint32_t id, const Message& message) {
  const auto transfer = std::exchange(starting_, {});
  if (!transfer) return;
  trace_.transfers[*transfer].packets = machine_.packet.packets_in(message.bytes);
  in_network_[id] = {*transfer, message.from, message.to, engine_.now()};
  add(TraceStep::Kind::nic_queue, trace_.transfers[*transfer].from, transfer).output =
      wiring_.port_of_nic(message.from);
}

void MessageTracer::on_network_delivery(std::uint32_t id) {
  if (const auto entry = in_network_.extract(id)) delivering_ = entry.mapped().transfer;
}

MessageTracer::InNetwork* MessageTracer::find(const Packet& packet) {
  const auto found = in_network_.find(packet.message);
  return !packet.carries_message() || found == in_network_.end() ? nullptr : &found->second;
}

std::optional<std::int64_t> MessageTracer::number_if_followed(const Packet& packet, const InNetwork& flight) const {
  if (packet.opens_message) return 1;
  if (packet.closes_message) return trace_.transfers[flight.transfer].packets;
  return std::nullopt;
}

void MessageTracer::on_forward(PortId input, const Packet& /*packet*/, Time ready) {
  input_ = input;
  ready_ = ready;
}

void MessageTracer::on_transmit(PortId link, const Packet& packet, Time /*end*/) {
  InNetwork* const flight = find(packet);
  if (flight == nullptr) return;
  const TracedTransfer& transfer = trace_.transfers[flight->transfer];
  const bool at_nic = wiring_.is_nic(link);
  // A NIC marks the last packet only once it has been transmitted.
  const bool is_last = at_nic && ++flight->packets_sent == transfer.packets;
  const auto number = is_last ? transfer.packets : number_if_followed(packet, *flight);
  if (!number) return;
  TraceStep& step =
      add(at_nic ? TraceStep::Kind::nic_send : TraceStep::Kind::switch_forward, transfer.from, flight->transfer);
  step.input = at_nic ? no_port : input_;
  step.output = link;
  step.packet = number;
  step.channel = packet.channel;
  step.queued = engine_.now() - (at_nic ? flight->since : ready_);
}

void MessageTracer::on_receive(const Packet& packet) {
  const InNetwork* const flight = find(packet);
  const auto number = flight != nullptr ? number_if_followed(packet, *flight) : std::nullopt;
  if (!number) return;
  TraceStep& step = add(TraceStep::Kind::nic_receive, trace_.transfers[flight->transfer].to, flight->transfer);
  step.input = wiring_.port_of_nic(flight->to);
  step.packet = number;
}

// Nothing queues in the switches of these models, so the last byte passes each after the latencies up to there.
void MessageTracer::on_whole_departure(std::uint32_t id, Time time) {
  const auto found = in_network_.find(id);
  if (found == in_network_.end()) return;
  const InNetwork& flight = found->second;
  PortId input = no_port;
  for (const PortId link : idle_route(wiring_, *machine_.routing, flight.from, flight.to)) {
    TraceStep& step = add(input == no_port ? TraceStep::Kind::nic_send : TraceStep::Kind::switch_forward,
                          trace_.transfers[flight.transfer].from, flight.transfer);
    step.time = time;
    step.input = std::exchange(input, wiring_.peer(link));
    step.output = link;
    time += machine_.link_at(link).latency + machine_.switches.latency;
  }
}

void MessageTracer::on_whole_arrival(std::uint32_t id) {
  const auto found = in_network_.find(id);
  if (found == in_network_.end()) return;
  const InNetwork& flight = found->second;
  add(TraceStep::Kind::nic_receive, trace_.transfers[flight.transfer].to, flight.transfer).input =
      wiring_.port_of_nic(flight.to);
}

}  // namespace fabrisim
