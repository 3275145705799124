#include "mpi_replay/scaling/work_shares.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mpi_replay/formats/recording/remarks.hpp"

namespace fabrisim::scaling {
namespace {

std::set<CallerId> frequent_callers(const RecordedJob& job, std::uint32_t role) {
  std::map<CallerId, double> calls;
  double all = 0;
  for (const RankId rank : job.roles[role].members) {
    for (const auto& [caller, count] : job.calls[rank]) {
      calls[caller] += count;
      all += count;
    }
  }
  std::set<CallerId> frequent;
  for (const auto& [caller, count] : calls) {
    if (count >= 0.02 * all) frequent.insert(caller);
  }
  return frequent;
}

bool is_stretched(const Census& census) {
  return std::ranges::any_of(census.job->trace->info().approximations,
                             [](const std::string& sentence) { return sentence.ends_with(recorder::stretched_times); });
}

}  // namespace

WorkShares::WorkShares(ModelText& model, const std::vector<Nested>& program) : model_(model) {
  add(program);
  const auto load_of = [](const Census* census) { return census->job->trace->info().recorded_ranks_per_core; };
  for (const Census& census : model.recordings) timed_.push_back(&census);
  const bool trusted = std::ranges::count_if(timed_, [&](const Census* census) { return load_of(census) <= 1; }) >=
                       std::min<std::ptrdiff_t>(2, std::ssize(timed_));
  if (trusted) {
    std::erase_if(timed_, [&](const Census* census) { return load_of(census) > 1; });
  } else {
    std::ranges::stable_sort(timed_, {}, load_of);
    crowding_ = std::ranges::any_of(model.recordings, is_stretched) ? Crowding::stretched : Crowding::cold_caches;
    model.assume(
        fmt::format("The recordings had more ranks than cores, so compute times come from the least crowded one, of {} "
                    "ranks. Each is either divided evenly among the ranks or not at all{}. A serial part may be "
                    "missing, and the curve then looks too good; to fit it, record twice with a core for each rank.",
                    timed_.front()->job->ranks(),
                    crowding_ == Crowding::stretched ? "" : ", unless the recordings clearly show another law"));
  }
  for (std::uint32_t role = 0; role < model.largest().job->roles.size(); ++role) {
    busy_.push_back(Busy::none);
    for (const Busy candidate : {Busy::first, Busy::last}) {
      busy_.back() = candidate;
      const auto stands_out = [&](const Census* census) {
        const std::vector<double> totals = totals_of(*census, role);
        return totals.size() < 2 || amount_of(totals, role, true) > 0.2 * amount_of(totals, role, false);
      };
      // In a small job its extra work may hide behind the large shares of the others.
      if (model.largest().job->roles[role].members.size() > 2 && stands_out(&model.largest()) &&
          stands_out(timed_.back()))
        break;
      busy_.back() = Busy::none;
    }
  }
  for (const Census* const census : timed_) find_usual_amounts(*census);
  find_imbalance(model);
}

void WorkShares::add(const std::vector<Nested>& steps) {
  for (const Nested& item : steps) {
    add(item.body);
    for (const auto* const work : {&item.step.early, &item.step.work, &item.step.overlap}) {
      for (const auto& [kind, amount] : *work) in_steps_[kind] += amount;
    }
  }
}

std::vector<double> WorkShares::totals_of(const Census& census, std::uint32_t role) {
  std::vector<double> totals(census.job->roles[role].members.size());
  for (const auto& [kind, by_position] : census.work) {
    for (std::size_t at = 0; kind.role == role && at < totals.size(); ++at)
      totals[at] += kind.in_seconds(by_position[at]);
  }
  return totals;
}

double WorkShares::amount_of(const std::vector<double>& by_position, std::uint32_t role, bool of_busy_rank) const {
  const double sum = std::accumulate(by_position.begin(), by_position.end(), 0.0);
  const auto count = static_cast<double>(by_position.size());
  if (busy_[role] == Busy::none || count < 2) return of_busy_rank ? 0 : sum / count;
  const double busy = busy_[role] == Busy::first ? by_position.front() : by_position.back();
  const double others = (sum - busy) / (count - 1);
  return of_busy_rank ? std::max(0.0, busy - others) : others;
}

void WorkShares::find_usual_amounts(const Census& census) {
  const RecordedJob& job = *census.job;
  for (std::uint32_t role = 0; role < job.roles.size(); ++role) {
    const std::set<CallerId> frequent = frequent_callers(job, role);
    std::vector<std::int64_t> callers(job.roles[role].members.size());
    for (const auto& [kind, amount] : in_steps_) {
      if (kind.role != role || !frequent.contains(kind.caller)) continue;
      for (std::size_t at = 0; at < callers.size(); ++at)
        callers[at] += job.calls[job.roles[role].members[at]].contains(kind.caller) ? 1 : 0;
    }
    if (busy_[role] != Busy::none && callers.size() > 1)
      (busy_[role] == Busy::first ? callers.front() : callers.back()) = -1;
    const std::int64_t most = std::ranges::max(callers);
    const auto count = static_cast<double>(std::ranges::count(callers, most));
    for (const auto& [kind, by_position] : census.work) {
      for (std::size_t at = 0; kind.role == role && at < callers.size(); ++at)
        usual_[&census][kind] += callers[at] == most ? by_position[at] / count : 0;
    }
  }
}

std::optional<Law> WorkShares::law_of(const std::map<WorkKind, double>& work, WorkKind::Unit unit, bool of_busy_rank,
                                      const std::function<double(const Census&)>& runs_in) const {
  if (work.empty()) return std::nullopt;
  const std::uint32_t role = work.begin()->first.role;
  double share = 0;
  const auto each_in = [&](const Census& census) -> std::optional<double> {
    double own = 0;
    double placed = 0;
    double all = 0;
    for (const auto& [kind, by_position] : census.work) {
      if (kind.role != role || kind.unit != unit) continue;
      all += amount_of(by_position, role, of_busy_rank);
      const double amount = of_busy_rank ? amount_of(by_position, role, true) : usual_.at(&census).at(kind);
      placed += in_steps_.contains(kind) ? amount : 0;
      own += work.contains(kind) ? amount * work.at(kind) / in_steps_.at(kind) : 0;
    }
    if (own == 0) return std::nullopt;
    share = std::max(share, own / placed);
    // What comes before calls that no step has is spread over the others.
    return own * all / placed / runs_in(census);
  };
  Series series = model_.series(role, each_in, timed_);
  if (share < (of_busy_rank ? 0.02 : 1e-4)) return std::nullopt;
  // What runs once is mostly serial.
  series.usual_power = model_.is_strong && !of_busy_rank && runs_in(model_.largest()) > 2 ? -1 : 0;
  return work_law(series, unit == WorkKind::seconds, crowding_);
}

std::optional<std::string> WorkShares::busy_rank(std::uint32_t role) const {
  if (busy_[role] == Busy::none) return std::nullopt;
  return busy_[role] == Busy::first ? "0" : model_.ranks_of(role) + " - 1";
}

void WorkShares::find_imbalance(ModelText& model) {
  const Census& census = *(crowding_ == Crowding::none ? timed_.back() : timed_.front());
  std::vector<double> totals = totals_of(census, 0);
  const double mean = amount_of(totals, 0, false);
  if (mean == 0 || totals.size() < 2) return;
  double slowest = 0;
  for (const auto& [first, middle, last] : census.slowest)
    slowest += std::max({busy_[0] == Busy::first ? 0 : first, middle, busy_[0] == Busy::last ? 0 : last});
  imbalance_ = std::clamp(slowest / mean - 1, 0.0, 1.0);
  if (busy_[0] != Busy::none) totals.erase(busy_[0] == Busy::first ? totals.begin() : totals.end() - 1);
  if (slowest - std::ranges::max(totals) > 0.1 * mean)
    model.assume(
        "The slowest rank changes from one collective to the next. The model waits as long, but always for the same "
        "ranks.");
}

}  // namespace fabrisim::scaling
