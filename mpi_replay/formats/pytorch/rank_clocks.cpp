#include "mpi_replay/formats/pytorch/rank_clocks.hpp"

#include <algorithm>
#include <span>

#include "sim/error.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim::pytorch {

void RankClocks::compare(const Row& row) {
  if (!ran_together(row).has_value()) return;
  const RankCall& first = row.front();
  for (const RankCall& member : std::span(row).subspan(1)) {
    const Clock lead = member.call->ran->end - first.call->ran->end;
    leads_[*first.trace->rank][*member.trace->rank].push_back(lead);
    leads_[*member.trace->rank][*first.trace->rank].push_back(-lead);
  }
}

std::vector<std::optional<Clock>> RankClocks::offsets_from(RankId first) {
  std::vector<std::optional<Clock>> offsets(leads_.size());
  offsets[first] = Clock();
  std::vector<RankId> reached{first};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const RankId rank = reached[next];
    for (auto& [partner, leads] : leads_[rank]) {
      if (offsets[partner]) continue;
      const auto median = leads.begin() + std::ssize(leads) / 2;
      std::ranges::nth_element(leads, median);
      offsets[partner] = offsets[rank].value() + *median;
      reached.push_back(partner);
    }
  }
  return offsets;
}

void RankClocks::place_starts(std::vector<RankTrace>& traces, WorkloadInfo& info) {
  const std::vector<std::optional<Clock>> offsets = offsets_from(*traces.front().rank);
  const bool keeps_starts =
      std::ranges::all_of(traces, [&](const RankTrace& trace) { return offsets[*trace.rank].has_value(); });
  const auto start_of = [&](const RankTrace& trace) {
    return trace.recording->start - offsets[*trace.rank].value_or(Clock());
  };
  const Clock earliest = start_of(*std::ranges::min_element(traces, {}, start_of));
  Time latest;
  for (RankTrace& trace : traces) {
    const Time delay =
        keeps_starts ? at_place(trace.path, [&] { return time_between(earliest, start_of(trace)); }) : Time();
    const Time length = time_between(trace.recording->start, trace.recording->end);
    trace.graph.tasks.front().amount = delay.count();
    latest = std::max(latest, delay);
    info.recorded.longest = std::max(info.recorded.longest, delay + length);
    info.recorded.total_s += to_seconds(delay + length);
    info.recorded.in_mpi_s += to_seconds(length - trace.computed);
  }
  if (!latest.zero())
    info.approximations.push_back(fmt::format(
        "The ranks' recordings start up to {} apart, and so do the ranks here; that delay counts as computing.",
        show(latest)));
  if (!keeps_starts)
    info.approximations.emplace_back("No collectives relate all the ranks' clocks, so all start at the same time.");
}

}  // namespace fabrisim::pytorch
