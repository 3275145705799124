#include "models/fabric/grant_pacer.hpp"

namespace fabrisim {

void GrantPacer::on_packet(Time now, const Packet& packet) {
  const TransportHeader header = packet.transport();
  const bool is_trimmed = header.kind == TransportHeader::Kind::trimmed;
  if (now >= period_end_) adjust_rate(now);
  seen_.packets += 1;
  seen_.marked += header.marked && !is_trimmed ? 1 : 0;
  seen_.trimmed += is_trimmed && !header.trimmed_at_last_hop ? 1 : 0;

  const auto [entry, is_new] = senders_.try_emplace(packet.source);
  Sender& sender = entry.value();
  sender.owed += is_trimmed ? machine_.packet.full() : size_of(packet);
  sender.lost = std::max<std::int64_t>(0, sender.lost + (is_trimmed ? 1 : 0) - (header.resent ? 1 : 0));
  if (is_new || static_cast<std::int16_t>(header.sequence - sender.latest) > 0) {
    sender.latest = header.sequence;
    sender.wants = header.wants_grant;
  }
  if (is_new) idle_.push_back(packet.source);
  if ((is_trimmed || header.wants_grant) && !std::exchange(sender.is_waiting, true)) waiting_.push_back(packet.source);
  // A grant for each packet would load the way back, so the first waits for a few.
  if (senders_.size() == 1 && is_new) next_turn_ = std::max(next_turn_, now + machine_.packet.full() * 3 / link_);
}

GrantPacer::Grant GrantPacer::take_turn(Time now) {
  while (waiting_.empty() && !senders_.contains(idle_.front())) idle_.pop_front();
  std::deque<NicId>& queue = waiting_.empty() ? idle_ : waiting_;
  const NicId to = queue.front();
  queue.pop_front();
  Sender& sender = senders_.find(to).value();
  const Bytes bytes = std::min(sender.owed, std::max(kibibytes(16), machine_.packet.full()));
  sender.owed -= bytes;
  sender.is_waiting = !sender.owed.zero() && (sender.wants || sender.lost > 0);
  if (sender.owed.zero()) {
    senders_.erase(to);
  } else {
    (sender.is_waiting ? waiting_ : idle_).push_back(to);
  }
  if (senders_.empty()) idle_.clear();
  next_turn_ = now + std::max(bytes, control_packet) / Bandwidth{0.99 * rate_ * link_.bytes_per_s};
  return {to, bytes};
}

void GrantPacer::adjust_rate(Time now) {
  constexpr double tolerated = 0.3;
  const double packets = std::max(seen_.packets, 1.0);
  congestion_ = (congestion_ + seen_.marked / std::max(packets - seen_.trimmed, 1.0)) / 2;
  if (seen_.trimmed > 0 || congestion_ > tolerated) {
    rate_ = (rate_ - seen_.trimmed / packets) * (1 - std::max(0.0, congestion_ - tolerated) / 2);
    next_increase_ = 0.01;
  } else {
    rate_ += seen_.marked > 0 ? 0.01 : next_increase_;
    next_increase_ = std::min(1.0, 2 * next_increase_);
  }
  rate_ = std::clamp(rate_, machine_.congestion_control.least_grant_rate, 1.0);
  seen_ = {};
  period_end_ = now + machine_.round_trip * 3 / 2;
}

}  // namespace fabrisim
