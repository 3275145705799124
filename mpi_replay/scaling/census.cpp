#include "mpi_replay/scaling/census.hpp"

#include <bit>

namespace fabrisim::scaling {

double Sizes::count() const {
  double all = 0;
  for (const auto& [bytes, count] : counts_) all += count;
  return all;
}

double Sizes::mean(double from, double to) const {
  const double all = count();
  double before = 0;
  double sum = 0;
  for (const auto& [bytes, count] : counts_) {
    sum += bytes * std::max(0.0, std::min(before + count, to * all) - std::max(before, from * all));
    before += count;
  }
  return sum / ((to - from) * all);
}

std::array<double, 2> work_of(const Operation& operation) {
  return {to_seconds(operation.compute + (operation.kind == OpKind::recorded ? Time(operation.amount) : Time())),
          operation.kind == OpKind::flops ? std::bit_cast<double>(operation.amount) : 0};
}

Census::Census(const RecordedJob& its_job, const Classifier* reference)
    : job(&its_job), classifier(its_job, reference) {
  for (RankId rank = 0; rank < job->ranks(); ++rank) add_rank(rank);
}

void Census::add_rank(RankId rank) {
  const std::uint32_t role = job->role_of[rank];
  const Role& members = job->roles[role];
  const std::uint32_t position = job->position_of[rank];
  // By sender: its messages that were received without a request, and not yet passed on.
  std::map<RankId, std::int64_t> in_hand;
  job->read(rank, [&](const Operation& operation, OperationStream& stream) {
    for (const auto unit : {WorkKind::seconds, WorkKind::flops}) {
      if (work_of(operation).at(unit) == 0) continue;
      std::vector<double>& by_position = work[{role, unit, job->caller_of(operation)}];
      by_position.resize(members.members.size());
      by_position[position] += work_of(operation).at(unit);
    }
    if (operation.kind == OpKind::receive && operation.request == blocking) ++in_hand[operation.peer];
    if (operation.kind == OpKind::one_sided) has_one_sided_calls = true;
    if (operation.kind == OpKind::send && operation.peer == rank) has_messages_to_self = true;
    const std::optional<Transferred> moved = classifier.classify(rank, operation, stream);
    if (!moved) return;
    KindTotals& totals = traffic[moved->kind];
    totals.sizes.add(moved->bytes);
    ++totals.by_rank[rank];
    if (moved->kind.is_collective()) {
      if (!has_sizes_by_pair(operation.collective)) return;
      const CollectiveCall call =
          stream.collective_call(operation, job->trace->info().communicators[operation.communicator]);
      totals.empty_blocks += static_cast<double>(std::ranges::count(call.sizes, Bytes())) / call.size;
      return;
    }
    const double apart = std::abs(static_cast<double>(job->position_of[operation.peer]) - position);
    totals.distance += std::min(apart, static_cast<double>(members.members.size()) - apart);
    const auto upstream = members.grid.neighbour(position, model_file::opposite(moved->direction));
    if (moved->kind.pattern != TrafficKind::Pattern::grid || !upstream) return;
    ++totals.forwardable;
    totals.forwarded += in_hand[members.members[*upstream]]-- > 0 ? 1 : 0;
  });
}

std::optional<double> Census::calls_of(const TrafficKind& kind) const {
  const auto found = traffic.find(kind);
  if (found == traffic.end()) return std::nullopt;
  return found->second.sizes.count() /
         (kind.is_collective() ? static_cast<double>(found->second.by_rank.size()) : classifier.ways_of(kind));
}

}  // namespace fabrisim::scaling
