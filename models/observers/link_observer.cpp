#include "models/observers/link_observer.hpp"

#include <cmath>
#include "models/observers/timeline_series.hpp"
#include "models/routing/packet.hpp"

namespace fabrisim {

LinkObserver::LinkObserver(const Context& context, Timeline& timeline)
    : machine_(context.machine),
      engine_(context.engine),
      timeline_(timeline),
      links_(context.by_port<Link>()),
      bins_(links_.size() > 32'768 ? 64 : Timeline::usual_bins) {
  links_.each([&](PortId port) { links_[port].link_class = machine_.class_at(port); });
}

NarrowTimeline& LinkObserver::history(std::unique_ptr<NarrowTimeline>& own, Time time) const {
  if (!own) own = std::make_unique<NarrowTimeline>(1, bins_, time);
  return *own;
}

void LinkObserver::enter_transmissions() {
  for (const Transmission& sent : transmissions_) prefetch(*sent.history->bin_at(sent.start));
  for (const auto& [own, start, end] : transmissions_) own->cover(0, start, end);
  transmissions_.clear();
}

void LinkObserver::on_enqueue(PortId port, Bytes bytes) {
  Link& link = links_[port];
  link.queued += bytes;
  link.peak = std::max(link.peak, link.queued);
}

void LinkObserver::on_stall(PortId port) {
  links_[port].stalled_since = std::min(links_[port].stalled_since, engine_.now());
}

void LinkObserver::on_forward(PortId /*input*/, const Packet& /*packet*/, Time ready) {
  if (ready < engine_.now()) timeline_.cover(queued_series, ready, engine_.now());
}

void LinkObserver::on_transmit(PortId port, const Packet& packet, Time end) {
  const Time now = engine_.now();
  Link& link = links_[port];
  timeline_.add(first_link_class_series + link.link_class, now, packet.wire_bytes);
  link.sent += size_of(packet);
  transmissions_.push_back({&history(link.sending, end), now, end});
  prefetch(*link.sending);
  if (transmissions_.size() == 64) enter_transmissions();
  if (link.stalled_since == time_limit) return;
  const Time since = std::exchange(link.stalled_since, time_limit);
  link.stalled += now - since;
  timeline_.cover(stalled_series, since, now);
  history(link.stalls, now).cover(0, since, now);
}

void LinkObserver::fill_in(Time from, Time to, const NetworkCounters& counters, double share) {
  links_.each([&](PortId port) {
    if (counters.link_bytes[port].zero()) return;
    Link& link = links_[port];
    const Bytes bytes(std::llround(counters.link_bytes[port].real() * share));
    const Time stalled(std::llround(counters.stalled[port].real() * share));
    link.sent += bytes;
    link.stalled += stalled;
    history(link.sending, to).spread(0, from, to, 1e12 * bytes.real() / machine_.link_at(port).bandwidth.bytes_per_s);
    if (!stalled.zero()) history(link.stalls, to).spread(0, from, to, stalled.real());
  });
}

void LinkObserver::count_into(NetworkCounters& counters) {
  enter_transmissions();
  counters.stalled.resize(links_.size());
  counters.peak_queue.resize(links_.size());
  std::vector<LinkHistory> used;
  links_.each([&](PortId port) {
    const Link& link = links_[port];
    counters.stalled[port] = link.stalled;
    counters.peak_queue[port] = link.peak;
    if (link.sending)
      used.push_back({port, link.sent.real() / machine_.link_at(port).bandwidth.bytes_per_s, link.stalled});
  });
  keep_leading(used);
  for (LinkHistory& history : used) {
    const Link& link = links_[history.port];
    history.sending = *link.sending;
    history.stalls = link.stalls ? *link.stalls : NarrowTimeline(1, bins_);
    counters.leading_links.push_back(std::move(history));
  }
}

}  // namespace fabrisim
