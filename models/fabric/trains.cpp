#include "models/fabric/trains.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fabrisim {
namespace {

/// Where flows meet, a message has so many times more trains than the buffers on its route hold, or its window.
constexpr double routes_a_message = 16;
constexpr double windows_a_message = 8;
/// Shorter trains in a calm moment of a run that has queues would gain too little to give up the exact result.
constexpr std::int64_t shortest_when_calm = 8;
/// A message has at least so many trains, since whatever comes to meet one must wait for its end.
constexpr double least_trains = 64;
/// In one message from each of a job's flows. So many take the simulator some hundredths of a second.
constexpr double most_trains = 32'768;

/// The same two for short trains. Below the second, a job has too few flows to even out what they change.
constexpr double least_short_trains = 8;
constexpr double most_short_trains = 2048;
/// A short train has at most so many packets, and a buffer holds at least so many of them. It lasts no more than so
/// many hops, since each meeting adds to a route about half of its time.
constexpr double longest_short_train = 8;
constexpr double short_trains_a_buffer = 4;
constexpr double hops_a_short_train = 4;

/// A message's error grows less than in proportion to its trains' length, so the time outside counts several times.
constexpr double weight_outside = 3;
/// A tiny message may wait for a few full buffers. That is about a hundredth of the time that so many take.
constexpr std::int64_t buffers_between_messages = 200;
/// Of such messages to one NIC. One small collective after each long exchange stays below it.
constexpr std::int64_t most_delayed_in_a_row = 12;

/// The power of two below it, with a margin for a message that is just short of one.
std::uint8_t limit_of(double length) {
  return static_cast<std::uint8_t>(std::ilogb(std::clamp(1.1 * length, 1.0, 0x1p32)));
}

std::int64_t length_within(double length) { return std::int64_t{1} << limit_of(length); }

/// Nothing if there are no messages.
std::optional<std::int64_t> length_allowed_by(const TrainDemand::Messages& messages) {
  const auto* const first = std::ranges::find_if(messages, [](int count) { return count > 0; });
  return first == messages.end() ? std::nullopt : std::optional(std::int64_t{1} << (first - messages.begin()));
}

/// A train hides the wait for credits or acknowledgements, so it would be too quick where those limit a stream.
bool streams_freely(const Machine& machine) {
  const auto is_covered = [&](const LinkSpec& link) {
    return machine.switches.buffer >= buffer_to_fill(link, machine.switches.latency, machine.packet.full());
  };
  return std::ranges::all_of(machine.links, is_covered) && machine.congestion_control.window.zero();
}

/// Acknowledgements, pauses, trims and entropies act on single packets, and a stored train would take far longer than
/// its packets. Control by rate does nothing before the first mark, which stops the trains.
bool treats_trains_as_packets(const Machine& machine) {
  return machine.has_credits() && !machine.acknowledges() &&
         machine.congestion_control.kind != CongestionControlSpec::Kind::rccc && machine.steering.entropies <= 1 &&
         !machine.switches.stores;
}

}  // namespace

void TrainDemand::merge(const TrainDemand& other) {
  for (std::size_t i = 0; i < when_busy.size(); ++i) {
    when_busy[i] += other.when_busy[i];
    when_calm[i] += other.when_calm[i];
    when_costly[i] += other.when_costly[i];
  }
  packets += other.packets;
  has_started = has_started || other.has_started;
  has_queued = has_queued || other.has_queued;
  is_stopped = is_stopped || other.is_stopped;
  has_paced = has_paced || other.has_paced;
}

void TrainUse::merge(const TrainUse& other, std::int64_t times) {
  messages += other.messages * times;
  packets += other.packets * times;
  lengths += other.lengths * times;
  flight_ps += other.flight_ps * times;
  queued_ps += other.queued_ps * times;
}

// Under back pressure, a buffer with room for fewer trains than packets blocks others in another way. Congestion
// control keeps buffers from filling. The bubble rule counts packets.
std::int64_t Trains::room_of(const Machine& machine) {
  if (machine.congestion_control.kind != CongestionControlSpec::Kind::endpoint || machine.routing->traits().bubble)
    return 1;
  const LinkSpec& link = machine.links[host_links];
  const double in_buffer = machine.switches.buffer.real() / machine.packet.full().real();
  const double in_hop =
      to_seconds(link.latency + machine.switches.latency) * link.bandwidth.bytes_per_s / machine.packet.full().real();
  return length_within(std::min({in_buffer / short_trains_a_buffer, in_hop * hops_a_short_train, longest_short_train}));
}

Trains::Trains(const Context& context, std::int64_t longest, std::optional<Bytes> window)
    : engine_(context.engine),
      enabled_(longest > 1 && streams_freely(context.machine) && treats_trains_as_packets(context.machine)),
      packet_time_(std::max(context.machine.packet.full() / context.machine.links[host_links].bandwidth, Time(1))),
      least_latency_((context.machine.nic.latency + context.machine.links[host_links].latency) * 2 +
                     context.machine.switches.latency),
      bypass_gap_(context.machine.switches.buffer * buffers_between_messages /
                  context.machine.links[host_links].bandwidth),
      room_(room_of(context.machine)),
      buffer_(context.machine.switches.buffer.real() / context.machine.packet.full().real()),
      routes_(context.wiring, *context.machine.routing) {
  const Bytes packet = context.machine.packet.full();
  if (window) window_ = window->real() / (packet * room_).real();
  Time slowest = packet_time_;
  for (const LinkSpec& link : context.machine.links) slowest = std::max(slowest, packet / link.bandwidth);
  // A header has 32 bits for a train's bytes and for its time.
  limit_ = std::max<std::int64_t>(
      1, std::min({longest, longest_packet.count() / 2 / slowest.count(), mebibytes(1024).count() / packet.count()}));
  if (context.machine.routing->traits().adapts) slow_drain_ = std::max(1.0, slowest.real() / packet_time_.real());
  set_length(1);
}

void Trains::set_length(std::int64_t length) {
  length_ = length;
  interval_ = packet_time_ * std::max(2 * first_length, 4 * length);
  // Tiny messages delay a train a little.
  short_wait_ = packet_time_ * ((has_paced_ ? 5 : 1) * length + length / 2 + 2);
}

void Trains::count(TrainLimits limits, std::int64_t packets, int change) {
  demand_.when_busy[limits.when_busy] += change;
  demand_.when_calm[limits.when_calm] += change;
  demand_.when_costly[limits.when_costly] += change;
  demand_.packets += packets * change;
}

// A path does not count its messages, but each has added at least the least latency to its distance.
Time Trains::time_between_messages(const Path& path) const {
  Time outside = path.end() - since_;
  for (const Cause cause : {Cause::handshakes, Cause::wire, Cause::distance, Cause::nic, Cause::fabric})
    outside -= path.spent(cause);
  return std::max(outside, Time()) / (1 + path.spent(Cause::distance).count() / least_latency_.count());
}

TrainLimits Trains::limits_for(NicId from, NicId to, std::int64_t packets, const Path& path, std::uint32_t flows) {
  const auto own = static_cast<double>(packets);
  const double with_time_outside =
      own + weight_outside * time_between_messages(path).real() / packet_time_.real() / flows;
  TrainLimits limits;
  if (with_time_outside > least_trains) {
    const double for_route = window_
                                 ? windows_a_message * *window_
                                 : routes_a_message * buffer_ * static_cast<double>(routes_.find(from, to).size() - 1);
    const double trains = std::max(least_trains, for_route * slow_drain_);
    limits = {limit_of(own / trains), limit_of(own / least_trains), limit_of(with_time_outside / trains)};
  }
  limits.when_costly = std::max(limits.when_costly,
                                limit_of(std::min(own / least_short_trains, static_cast<double>(room_) / slow_drain_)));
  return limits;
}

void Trains::on_injection(TrainLimits limits, std::int64_t packets) {
  count(limits, packets, 1);
  demand_.has_started = true;
  if (length_ > 1) engine_.checkpoint_after(engine_.now() + packet_time_ * (first_length / 2));
}

void Trains::on_arrival(NicId to, TrainLimits limits, std::int64_t packets, Time flight, Time queued) {
  count(limits, packets, -1);
  if (length_ > 1 && !is_calm_) use_.merge({1, packets, length_, flight.count(), queued.count()});
  // The time of a long message hides the error of one tiny one.
  if (const auto found = hidden_at_.find(to); found != hidden_at_.end()) found.value() -= bypass_gap_;
}

void Trains::on_tiny_arrival(const Packet& packet, Time wait) {
  if (length_ == 1 || (!packet.overdrawn && wait <= packet_time_ * 2)) return;
  Time& hidden_at = hidden_at_[packet.destination];
  hidden_at = std::max(hidden_at, engine_.now()) + bypass_gap_;
  if (hidden_at > engine_.now() + bypass_gap_ * most_delayed_in_a_row) stop();
}

void Trains::adjust(const TrainDemand& all, Time since) {
  since_ = since;
  has_paced_ = all.has_paced;
  demand_.has_started = demand_.has_queued = false;
  is_calm_ = (is_calm_ || all.has_started) && !all.has_queued;
  has_ever_queued_ = has_ever_queued_ || all.has_queued;
  if (all.is_stopped) {
    enabled_ = false;
    costly_length_ = 1;
    set_length(1);
    return;
  }
  const std::optional<std::int64_t> when_calm = length_allowed_by(all.when_calm);
  if (!when_calm) return;
  const auto messages = static_cast<double>(std::reduce(all.when_calm.begin(), all.when_calm.end()));
  most_messages_ = std::max(most_messages_, messages);
  const double packets = static_cast<double>(all.packets) / messages * most_messages_;
  const std::int64_t needed =
      std::max(length_within(packets / most_trains), std::min(room_, length_within(packets / most_short_trains)));
  costly_length_ = std::min({needed, length_allowed_by(all.when_costly).value_or(1), limit_});
  const std::int64_t when_busy = length_allowed_by(all.when_busy).value_or(1);
  if (costly_length_ > std::max({when_busy, shortest - 1, room_}))
    blur_ = std::max(blur_, packet_time_ * costly_length_);
  std::int64_t length = std::max(when_busy, costly_length_);
  if (length_ == 1 && length < shortest) length = 1;
  if (is_calm_ && !all.has_started && (length_ > 1 || (!has_ever_queued_ && *when_calm >= shortest_when_calm)))
    length = std::max(length, std::min(2 * length_, *when_calm));
  set_length(std::min(length, limit_));
}

}  // namespace fabrisim
