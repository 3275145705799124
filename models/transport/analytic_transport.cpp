#include "models/transport/analytic_transport.hpp"

namespace fabrisim {

AnalyticTransport::AnalyticTransport(Context& its_context)
    : WholeMessageTransport(its_context, Cause::nic),
      head_(engine.add_handler<&AnalyticTransport::on_head>(this)),
      head_record_(engine.add_record_handler<Head>(
          [this](const Head& head) { post(head.time, head.transit.message.to, head_, transits.add(head.transit)); })),
      host_links_(context.by_nic<Lane>(2)) {
  engine.add_prefetcher<&AnalyticTransport::prefetch_transits>(head_, this);
}

Time AnalyticTransport::Lane::take(Time earliest, Time duration, bool ordered) {
  bulk_free = std::max(bulk_free, earliest) + duration;
  if (ordered) ordered_free = std::max(ordered_free, earliest) + duration;
  return ordered ? ordered_free : bulk_free;
}

void AnalyticTransport::send(const Message& message, Callback departed) {
  const Slot slot = begin(message);
  Transit& transit = transits[slot];
  const std::vector<PortId>& links = route.links();
  const NicId nic = transit.message.from;
  const bool has_queues = machine.nic.injection_queues > 1 && links.size() > 2;
  const Time turn = take_send_turn(slot);
  const Time own_link = has_queues ? transit.wire_bytes / machine.link_at(links.front()).bandwidth : transit.duration;
  Time end = host_links_[std::size_t{2} * nic].take(turn, own_link, message.ordered);
  if (has_queues) {
    end = std::max(end, queues_[pack(nic, links[1])].take(turn, transit.duration, message.ordered));
    transit.last_link = links[links.size() - 2];
  }
  depart_at(end, slot, departed);
  const Time head = end - transit.duration + transit.latency;
  if (const UnitId receiver = context.unit_of_nic(transit.message.to); engine.owns(receiver)) {
    post(head, transit.message.to, head_, slot);
  } else {
    engine.send_record(receiver, head_record_, Head{head, transits.take(slot)}, head);
  }
}

void AnalyticTransport::on_head(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  const Transit& transit = transits[slot];
  const NicId nic = transit.message.to;
  const bool ordered = transit.message.ordered;
  const Time own_link = transit.wire_bytes / machine.link_at(context.wiring.port_of_nic(nic)).bandwidth;
  Time end = std::max(event.time + transit.duration,
                      host_links_[std::size_t{2} * nic + 1].take(event.time, own_link, ordered));
  if (transit.last_link != no_port)
    end = std::max(end, queues_[pack(nic, transit.last_link)].take(event.time, transit.duration, ordered));
  arrive_at(end, slot);
}

}  // namespace fabrisim
