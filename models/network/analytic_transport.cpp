#include "models/network/analytic_transport.hpp"

namespace fabrisim {

AnalyticTransport::AnalyticTransport(const Machine& its_machine, Engine& its_engine)
    : WholeMessageTransport(its_machine, its_engine),
      head_(engine.add_handler<&AnalyticTransport::on_head>(this)),
      host_links_(std::size_t{2} * machine.wiring().nics()) {}

Time AnalyticTransport::Lane::take(Time earliest, Time duration, bool ordered) {
  bulk_free = std::max(bulk_free, earliest) + duration;
  if (ordered) ordered_free = std::max(ordered_free, earliest) + duration;
  return ordered ? ordered_free : bulk_free;
}

void AnalyticTransport::send(const Message& message, Callback departed) {
  const Slot slot = begin(message, departed, route_);
  const Transit& transit = transits[slot];
  const NicId nic = transit.message.from;
  double slowest = machine.link_at(route_.front()).bandwidth.bytes_per_s;
  for (const PortId port : route_) slowest = std::min(slowest, machine.link_at(port).bandwidth.bytes_per_s);
  const Time duration = transit.wire_bytes / Bandwidth{slowest};
  const bool has_queues = machine.nic.injection_queues > 1 && route_.size() > 2;

  const Time turn = pace.take_turn(nic, MessagePace::sending, engine.now());
  const Time own_link = has_queues ? transit.wire_bytes / machine.link_at(route_.front()).bandwidth : duration;
  Time end = host_links_[std::size_t{2} * nic].take(turn, own_link, message.ordered);
  if (has_queues) end = std::max(end, queues_[pack(nic, route_[1])].take(turn, duration, message.ordered));
  depart_at(end, slot);
  post(end - duration + transit.latency, transit.message.to, head_, slot)
      .payload.put(Head{slot, has_queues ? route_[route_.size() - 2] : no_port, duration});
}

void AnalyticTransport::on_head(const Event& event) {
  const auto [slot, last_link, duration] = event.payload.as<Head>();
  const Transit& transit = transits[slot];
  const NicId nic = transit.message.to;
  const Time own_link = transit.wire_bytes / machine.link_at(machine.wiring().port_of_nic(nic)).bandwidth;
  Time end = std::max(event.time + duration,
                      host_links_[std::size_t{2} * nic + 1].take(event.time, own_link, transit.message.ordered));
  if (last_link != no_port)
    end = std::max(end, queues_[pack(nic, last_link)].take(event.time, duration, transit.message.ordered));
  arrive_at(end, slot);
}

}  // namespace fabrisim
