#include "mpi_replay/scaling/census.hpp"

#include <bit>

namespace fabrisim::scaling {
namespace {

bool waits_for_all(const Operation& call) {
  return call.request == blocking && !is_rooted(call.collective) && call.collective != Collective::scan &&
         call.collective != Collective::exscan;
}

void add_collective(KindTotals& totals, const Operation& operation, OperationStream& stream, const WorkloadInfo& info) {
  if (operation.peer != 0) totals.has_other_roots = true;
  if (!has_sizes_by_pair(operation.collective)) return;
  const CollectiveCall call = stream.collective_call(operation, info.communicators[operation.communicator]);
  totals.empty_blocks += static_cast<double>(std::ranges::count(call.sizes, Bytes())) / call.size;
}

struct Received {
  void see(const Operation& operation) {
    if (operation.kind == OpKind::receive && operation.request == blocking) ++in_hand[operation.peer];
    if (operation.kind == OpKind::receive && operation.request != blocking) awaited[operation.request] = operation.peer;
    if (operation.kind != OpKind::wait) return;
    if (const auto receive = awaited.extract(operation.request)) ++in_hand[receive.mapped()];
  }

  /// By sender: its messages that have been received, and not yet passed on.
  std::map<RankId, std::int64_t> in_hand;
  std::map<RequestId, RankId> awaited;
};

}  // namespace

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
  Received received;
  const std::size_t place = position == 0 ? 0 : position + 1 < members.members.size() ? 1 : 2;
  std::size_t stretch = 0;
  double seconds = 0;
  const auto end_stretch = [&] {
    if (stretch == slowest.size()) slowest.emplace_back();
    double& most = slowest[stretch++].at(place);
    most = std::max(most, std::exchange(seconds, 0));
  };
  job->read(rank, [&](const Operation& operation, OperationStream& stream) {
    for (const auto unit : {WorkKind::seconds, WorkKind::flops}) {
      if (work_of(operation).at(unit) == 0) continue;
      std::vector<double>& by_position = work[{role, unit, job->caller_of(operation)}];
      by_position.resize(members.members.size());
      by_position[position] += work_of(operation).at(unit);
      seconds += WorkKind{role, unit}.in_seconds(work_of(operation).at(unit));
    }
    received.see(operation);
    if (operation.kind == OpKind::one_sided) has_one_sided_calls = true;
    if (operation.kind == OpKind::send && operation.peer == rank) has_messages_to_self = true;
    const std::optional<Transferred> moved = classifier.classify(rank, operation, stream);
    if (!moved) return;
    KindTotals& totals = traffic[moved->kind];
    totals.sizes.add(moved->bytes);
    ++totals.by_rank[rank];
    if (moved->kind.is_collective()) {
      if (role == 0 && moved->kind.pattern <= TrafficKind::Pattern::role && waits_for_all(operation)) end_stretch();
      add_collective(totals, operation, stream, job->trace->info());
      return;
    }
    const double apart = std::abs(static_cast<double>(job->position_of[operation.peer]) - position);
    totals.distance += std::min(apart, static_cast<double>(members.members.size()) - apart);
    const auto upstream = members.grid.neighbour(position, model_file::opposite(moved->direction));
    if (moved->kind.pattern != TrafficKind::Pattern::grid || !upstream) return;
    ++totals.forwardable;
    totals.forwarded += received.in_hand[members.members[*upstream]]-- > 0 ? 1 : 0;
  });
  if (role == 0) end_stretch();
}

std::optional<double> Census::calls_of(const TrafficKind& kind) const {
  const auto found = traffic.find(kind);
  if (found == traffic.end()) return std::nullopt;
  return found->second.sizes.count() /
         (kind.is_collective() ? static_cast<double>(found->second.by_rank.size()) : classifier.ways_of(kind));
}

}  // namespace fabrisim::scaling
