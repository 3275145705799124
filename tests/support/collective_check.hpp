#pragma once

#include <functional>
#include <string>

#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

using ScheduleMaker = std::function<Schedule(const CollectiveCall&)>;

/// A message of a collective, at the moments when its send and its receive are posted and matched.
struct Exchange {
  std::uint32_t from;
  std::uint32_t to;
  Slice sent;
  Slice received;
  bool combines;
  /// What `on_send` returned when the send was posted.
  std::size_t snapshot;
};

struct ScheduleObserver {
  std::function<std::size_t(std::uint32_t rank, const StepMessage&)> on_send;
  std::function<void(const Exchange&)> on_exchange;
};

/// Plays every rank's schedule with sends that complete only when matched. Returns whether all ranks finished.
bool play_schedules(const ScheduleMaker& make, const std::vector<CollectiveCall>& calls,
                    const ScheduleObserver& observer);

/// Follows each byte of a collective through its schedules. Returns what went wrong, or nothing.
/// `call` describes it for every rank; an alltoallv's sizes are made up from `call.bytes`.
std::string check_delivery(const ScheduleMaker& make, const CollectiveCall& call);

}  // namespace fabrisim
