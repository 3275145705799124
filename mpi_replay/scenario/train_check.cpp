#include "mpi_replay/scenario/train_check.hpp"

#include <algorithm>

namespace fabrisim {
namespace {

/// The most that trials showed: the longest short trains move the time in the fabric by half, and a round of messages
/// by so many trains' time.
constexpr double error_in_fabric = 0.5;
constexpr double trains_a_round = 70;
constexpr double most_error = 0.05;
/// Shorter trains are chosen with a margin, as a third run would cost more than packets.
constexpr double wanted_error = 0.04;
/// The packet model takes about ten seconds for so many.
constexpr std::int64_t costly_packets = 10'000'000;

}  // namespace

void TrainEvidence::merge(const TrainEvidence& other) {
  use.merge(other.use);
  races.merge(other.races);
  hangs_on_order = hangs_on_order || other.hangs_on_order;
  last.keep_later(other.last.rank, other.last.path);
}

TrainCheck::TrainCheck(const TrainEvidence& run, const TrainUse& skipped, const TrainScale& scale)
    : room_(static_cast<double>(scale.room)),
      has_windows_(scale.has_windows),
      has_races_(run.races.decide_the_run()),
      hangs_on_order_(run.hangs_on_order),
      is_costly_(run.use.packets >= costly_packets) {
  TrainUse all = skipped;
  all.merge(run.use);
  if (all.messages == 0) return;
  const auto messages = static_cast<double>(all.messages);
  const Path& critical = run.last.path;
  mean_length_ = static_cast<double>(all.lengths) / messages;
  fabric_share_ = critical.spent(Cause::fabric).real() / critical.end().real();
  packet_share_ = messages / scale.most_messages * scale.packet_time.real() / critical.end().real();
  is_saturated_ = 3 * all.queued_ps > all.flight_ps;
}

double TrainCheck::error_bound(double length) const {
  if (has_races_) return 1;
  // With trains of any length, the flows of an incast end closer together.
  if (hangs_on_order_) return error_in_fabric * fabric_share_;
  if (!has_windows_) return 0;
  return std::min(error_in_fabric * fabric_share_ * std::min(1.0, length / room_),
                  trains_a_round * packet_share_ * length);
}

bool TrainCheck::passes() const { return error_bound(mean_length_) <= most_error; }

// The worst errors arise where most flows are held back.
bool TrainCheck::is_tolerable() const { return is_costly_ && !is_saturated_ && !has_races_ && !hangs_on_order_; }

std::int64_t TrainCheck::shorter_length() const {
  std::int64_t found = 1;
  for (std::int64_t length = Trains::shortest; static_cast<double>(length) < mean_length_; length *= 2) {
    if (error_bound(static_cast<double>(length)) <= wanted_error) found = length;
  }
  return found;
}

}  // namespace fabrisim
