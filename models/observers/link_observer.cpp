#include "models/observers/link_observer.hpp"

#include <cmath>

#include "models/observers/timeline_series.hpp"
#include "models/routing/packet.hpp"

namespace fabrisim {

// A large machine has fewer bins, to save memory and time.
LinkObserver::LinkObserver(const Context& context, Timeline& timeline)
    : machine_(context.machine),
      engine_(context.engine),
      timeline_(timeline),
      numbers_(context.wiring.ports(), none),
      sending_(0, numbers_.size() > 4096 ? 64 : Timeline::usual_bins),
      stalls_(sending_) {}

void LinkObserver::on_forward(PortId /*input*/, const Packet& /*packet*/, Time ready) {
  if (ready < engine_.now()) timeline_.cover(queued_series, ready, engine_.now());
}

void LinkObserver::on_transmit(PortId port, const Packet& packet, Time end) {
  note({port, Note::Kind::transmission, size_of(packet), engine_.now(), end});
}

inline std::uint32_t LinkObserver::number_of(PortId port) {
  if (numbers_[port] == none) [[unlikely]] {
    numbers_[port] = static_cast<std::uint32_t>(sending_.add_series());
    links_.push_back({port, machine_.class_at(port)});
  }
  return numbers_[port];
}

std::size_t LinkObserver::stall_series_of(Link& link) {
  if (link.stall_series == none) link.stall_series = static_cast<std::uint32_t>(stalls_.add_series());
  return link.stall_series;
}

inline void LinkObserver::enter_transmission(const Note& sent) {
  Link& link = links_[sent.link];
  timeline_.add(first_link_class_series + link.link_class, sent.start, sent.bytes.count());
  link.sent += sent.bytes;
  sending_.cover(sent.link, sent.start, sent.end);
  if (link.stalled_since == time_limit) return;
  const Time since = std::exchange(link.stalled_since, time_limit);
  link.stalled += sent.start - since;
  timeline_.cover(stalled_series, since, sent.start);
  stalls_.cover(stall_series_of(link), since, sent.start);
}

void LinkObserver::enter_notes() {
  const std::span notes = std::span(notes_).first(std::exchange(noted_, 0));
  for (Note& one : notes) {
    one.link = number_of(one.link);
    prefetch(links_[one.link]);
  }
  for (const Note& one : notes) {
    Link& link = links_[one.link];
    if (one.kind == Note::Kind::transmission) {
      enter_transmission(one);
    } else if (one.kind == Note::Kind::queue) {
      link.queued += one.bytes;
      link.peak = std::max(link.peak, link.queued);
    } else {
      link.stalled_since = std::min(link.stalled_since, one.start);
    }
  }
}

void LinkObserver::fill_in(Time from, Time to, const NetworkCounters& counters, double share) {
  enter_notes();
  for (PortId port = 0; port < counters.link_bytes.size(); ++port) {
    if (counters.link_bytes[port].zero() || !engine_.owns(machine_.wiring().unit_at(port))) continue;
    const std::uint32_t number = number_of(port);
    Link& link = links_[number];
    const Bytes bytes(std::llround(counters.link_bytes[port].real() * share));
    const Time stalled(std::llround(counters.stalled[port].real() * share));
    link.sent += bytes;
    link.stalled += stalled;
    sending_.spread(number, from, to, 1e12 * bytes.real() / machine_.link_at(port).bandwidth.bytes_per_s);
    if (!stalled.zero()) stalls_.spread(stall_series_of(link), from, to, stalled.real());
  }
}

void LinkObserver::count_into(NetworkCounters& counters) {
  enter_notes();
  counters.stalled.resize(numbers_.size());
  counters.peak_queue.resize(numbers_.size());
  std::vector<LinkHistory> used;
  used.reserve(links_.size());
  for (const Link& link : links_) {
    counters.stalled[link.port] = link.stalled;
    counters.peak_queue[link.port] = link.peak;
    used.push_back({link.port, link.sent.real() / machine_.link_at(link.port).bandwidth.bytes_per_s, link.stalled});
  }
  keep_leading(used);
  for (LinkHistory& history : used) {
    history.sending = sending_.only(numbers_[history.port]);
    history.stalls = stalls_.only(links_[numbers_[history.port]].stall_series);
    counters.leading_links.push_back(std::move(history));
  }
}

}  // namespace fabrisim
