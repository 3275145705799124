#include "models/observers/timeline_observer.hpp"

#include "models/routing/packet.hpp"

namespace fabrisim {

void TimelineObserver::count_bytes(PortId link, Bytes bytes) {
  timeline_.add(first_link_class_series + machine_.class_at(link), engine_.now(), bytes.count());
}

void TimelineObserver::on_transmit(PortId link, const Packet& packet, Time /*end*/) {
  count_bytes(link, size_of(packet));
}

void TimelineObserver::on_forward(PortId /*input*/, const Packet& /*packet*/, Time ready) {
  if (ready < engine_.now()) timeline_.cover(queued_series, ready, engine_.now());
}

void TimelineObserver::on_compute(RankId /*rank*/, Time end) { timeline_.cover(computing_series, engine_.now(), end); }

void TimelineObserver::on_library_work(RankId /*rank*/, Time start) {
  timeline_.cover(library_series, start, engine_.now());
}

// The computing was counted when it began, so the interrupted stretch moves to its end.
void TimelineObserver::on_compute_delayed(RankId /*rank*/, Time start, Time end) {
  timeline_.cover(computing_series, start, engine_.now(), -1);
  timeline_.cover(computing_series, end - (engine_.now() - start), end);
}

}  // namespace fabrisim
