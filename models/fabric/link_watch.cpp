#include "models/fabric/link_watch.hpp"

namespace fabrisim {

LinkWatch::LinkWatch(Context& context)
    : machine_(context.machine),
      engine_(context.engine),
      timeline_(context.timeline.value()),
      links_(context.by_port<Link>()),
      bins_(links_.size() > 32'768 ? 64 : Timeline::usual_bins) {}

void LinkWatch::note_sent(PortId port, LinkClass link_class, Bytes bytes, Time until) {
  const auto cover = [&](std::unique_ptr<NarrowTimeline>& own, Time from, Time to) {
    if (!own) own = std::make_unique<NarrowTimeline>(1, bins_);
    own->cover(0, from, to);
  };
  const Time now = engine_.now();
  timeline_.add(first_link_class_series + link_class, now, bytes.count());
  Link& link = links_[port];
  link.sent += bytes;
  cover(link.sending, now, until);
  if (link.stalled_since == time_limit) return;
  const Time since = std::exchange(link.stalled_since, time_limit);
  link.stalled += now - since;
  timeline_.cover(stalled_series, since, now);
  cover(link.stalls, since, now);
}

void LinkWatch::count_into(NetworkCounters& counters) const {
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
