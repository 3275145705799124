#include "models/fabric/trains.hpp"

#include <algorithm>

namespace fabrisim {
namespace {

/// Where flows meet, a message has so many times more trains than the buffers on its route hold, or its window.
constexpr double routes_a_message = 16;
constexpr double windows_a_message = 8;
/// Shorter trains would gain too little to give up the exact result. So would a calm moment in a run that has queues.
constexpr std::int64_t shortest_train = 4;
constexpr std::int64_t shortest_when_calm = 8;

/// A train hides the wait for credits or acknowledgements, so it would be too quick where those limit a stream.
bool streams_freely(const Machine& machine) {
  const auto is_covered = [&](const LinkSpec& link) {
    return machine.switches.buffer >= buffer_to_fill(link, machine.switches.latency, machine.packet.full());
  };
  return std::ranges::all_of(machine.links, is_covered) &&
         (!machine.congestion_control || machine.congestion_control->window.zero());
}

}  // namespace

void TrainDemand::merge(const TrainDemand& other) {
  for (std::size_t i = 0; i < when_busy.size(); ++i) {
    when_busy[i] += other.when_busy[i];
    when_calm[i] += other.when_calm[i];
  }
  has_started = has_started || other.has_started;
  has_queued = has_queued || other.has_queued;
  is_stopped = is_stopped || other.is_stopped;
}

// Under back pressure, a buffer with room for fewer trains than packets would lose throughput. Congestion control keeps
// buffers from filling, and there more room for a train means less slow motion.
std::int64_t Trains::room_of(const Machine& machine) {
  constexpr std::int64_t trains_a_buffer = 7;
  const std::int64_t packets = machine.switches.buffer.count() / machine.packet.full().count();
  return machine.congestion_control ? std::clamp<std::int64_t>(packets / trains_a_buffer, 1, 4) : 1;
}

Trains::Trains(const Context& context, bool wanted, std::optional<Bytes> window)
    : engine_(context.engine),
      enabled_(wanted && streams_freely(context.machine)),
      packet_time_(std::max(context.machine.packet.full() / context.machine.links[host_links].bandwidth, Time(1))),
      room_(room_of(context.machine)),
      buffer_(context.machine.switches.buffer.real() / context.machine.packet.full().real()),
      routes_(context.wiring, *context.machine.routing) {
  const Bytes packet = context.machine.packet.full();
  if (window) window_ = window->real() / (packet * room_).real();
  Time slowest = packet_time_;
  for (const LinkSpec& link : context.machine.links) slowest = std::max(slowest, packet / link.bandwidth);
  // A header has 32 bits for a train's bytes and for its time.
  limit_ = std::max<std::int64_t>(
      1, std::min(longest_packet.count() / 2 / slowest.count(), mebibytes(1024).count() / packet.count()));
  set_length(1);
}

void Trains::set_length(std::int64_t length) {
  length_ = length;
  interval_ = packet_time_ * std::max(2 * first_length, 4 * length);
  // Tiny messages delay a train a little.
  short_wait_ = packet_time_ * (length + length / 2 + 2);
}

void Trains::count(NicId from, NicId to, std::int64_t packets, int change) {
  if (is_tiny(size_class(packets))) return;
  const std::int64_t when_calm = longest_for(size_class(packets));
  std::int64_t when_busy = 1;
  if (when_calm > 1) {
    const double trains = window_ ? windows_a_message * *window_
                                  : routes_a_message * buffer_ * static_cast<double>(routes_.find(from, to).size() - 1);
    // The margin is for a message that is just short of a power of two.
    when_busy =
        std::clamp<std::int64_t>(static_cast<std::int64_t>(1.1 * static_cast<double>(packets) / trains), 1, when_calm);
  }
  demand_.when_busy[size_class(when_busy)] += change;
  demand_.when_calm[size_class(when_calm)] += change;
}

void Trains::on_injection(NicId from, NicId to, std::int64_t packets) {
  if (is_tiny(size_class(packets))) return;
  count(from, to, packets, 1);
  demand_.has_started = true;
  if (length_ > 1) engine_.checkpoint_after(engine_.now() + packet_time_ * (first_length / 2));
}

void Trains::adjust(const TrainDemand& all) {
  demand_.has_started = demand_.has_queued = false;
  is_calm_ = (is_calm_ || all.has_started) && !all.has_queued;
  has_ever_queued_ = has_ever_queued_ || all.has_queued;
  if (all.is_stopped) {
    enabled_ = false;
    set_length(1);
    return;
  }
  const auto allowed_by = [](const auto& messages) {
    return std::int64_t{1} << (std::ranges::find_if(messages, [](int count) { return count > 0; }) - messages.begin());
  };
  if (allowed_by(all.when_calm) >> all.when_calm.size() != 0) return;
  std::int64_t length = allowed_by(all.when_busy);
  if (length_ == 1 && length < shortest_train) length = 1;
  if (is_calm_ && !all.has_started &&
      (length_ > 1 || (!has_ever_queued_ && allowed_by(all.when_calm) >= shortest_when_calm)))
    length = std::max(length, std::min(2 * length_, allowed_by(all.when_calm)));
  set_length(std::min(length, limit_));
}

}  // namespace fabrisim
