#include "tools/studies/scale/model_check.hpp"

#include "mpi_replay/scaling/census.hpp"
#include "mpi_replay/scenario/simulate.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr double tolerated_error = 0.15;
/// Keeps a replay to some seconds.
constexpr double most_replayed_messages = 1e7;

/// About how many messages a member sends for a collective.
double messages_for(Collective kind, std::uint32_t members) {
  return kind >= Collective::allgather ? members - 1 : std::log2(members);
}

}  // namespace

std::optional<double> error_in(const ScaledModel::Check& check, double WorkTotals::*total) {
  if (total == &WorkTotals::time_s && (check.recorded.time_s == 0 || check.modelled.time_s == 0)) return std::nullopt;
  return check.recorded.*total > 0 ? check.modelled.*total / check.recorded.*total - 1 : 0;
}

ScaledModel::Check ModelChecker::compare(const std::shared_ptr<const Workload>& trace,
                                         const std::shared_ptr<const Workload>& model) {
  const WorkTotals recorded = totals_of(trace, true);
  return {trace->info().ranks, recorded, totals_of(model, recorded.time_s > 0)};
}

WorkTotals ModelChecker::totals_of(const std::shared_ptr<const Workload>& workload, bool with_time) {
  const WorkloadInfo& info = workload->info();
  WorkTotals totals;
  double replayed = 0;
  const std::unique_ptr<OperationStream> stream = workload->open();
  for (RankId rank = 0; rank < info.ranks; stream->rewind(rank++)) {
    for (Operation operation; stream->next(rank, operation);) {
      const auto [seconds, flops] = scaling::work_of(operation);
      totals.compute_s += seconds + flops / usual_flops.per_s;
      const Communicator& members = info.communicators[operation.communicator];
      const bool is_collective = operation.kind == OpKind::collective && members.size() > 1;
      if (!is_collective && !scaling::is_message(operation, rank)) continue;
      ++totals.messages;
      totals.bytes += is_collective ? stream->collective_call(operation, members).total().real() / members.size()
                                    : operation.bytes.real();
      replayed += is_collective ? messages_for(operation.collective, members.size()) : 1;
    }
  }
  if (!with_time) return totals;
  const auto skip = [&](std::string_view why) {
    unchecked_.push_back(fmt::format("The run time on {} ranks is not checked: {}.", with_commas(info.ranks),
                                     why.substr(0, why.find('\n'))));
  };
  if (replayed > most_replayed_messages) {
    skip("a replay would be past the limit of 10 million messages; take a part with --to");
    return totals;
  }
  try {
    const auto each = static_cast<std::uint32_t>(divide_up(info.ranks, hardware_->wiring().nodes()));
    totals.time_s = to_seconds(
        simulate({.machine = machine_, .workload = workload, .layout = {each}, .allow_incomplete = true}).time);
  } catch (const InputError& error) {
    skip(error.what());
  } catch (const Deadlock&) {
    skip(fmt::format("{} deadlocks on {}", info.name, machine_.machine_name()));
  }
  return totals;
}

void ModelChecker::judge(ScaledModel& model) const {
  std::vector<std::string> misses;
  for (const auto& [name, total] : compared_totals) {
    const auto error_of = [own = total](const ScaledModel::Check& fit) { return error_in(fit, own).value_or(0); };
    const ScaledModel::Check worst =
        std::ranges::max(model.fits, {}, [&](const auto& fit) { return std::abs(error_of(fit)); });
    if (std::abs(error_of(worst)) > tolerated_error)
      misses.push_back(
          fmt::format("{:+.0f}% in {} on {} ranks", 100 * error_of(worst), name, with_commas(worst.ranks)));
  }
  model.warnings.insert(model.warnings.end(), unchecked_.begin(), unchecked_.end());
  if (model.warnings.empty() || !misses.empty()) model.reproduces = misses.empty();
  if (!misses.empty()) {
    model.warnings.insert(
        model.warnings.begin(),
        fmt::format("The model does not reproduce the recordings: it is off by {}. Expect no less at other sizes.",
                    join(misses)));
  }
  std::string remarks;
  for (const std::string& warning : model.warnings) remarks += "# Warning: " + printable(warning) + "\n";
  // The first line marks the file as one of `scale`.
  model.file.insert(model.file.find('\n') + 1, remarks);
}

}  // namespace fabrisim
