#include "mpi_replay/trace/cut.hpp"

#include <limits>

#include "mpi_replay/trace/phases.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Operations that match each other in order: the sends and receives of one envelope, the collectives of one
/// communicator, or the locks and unlocks of one target. Each of its `sides` makes every one.
struct Matched {
  std::uint64_t key = 0;
  std::uint32_t sides = 0;
  /// Tells the two sides apart where one rank is both.
  bool is_second = false;
};

Matched matched_by(const Operation& operation, RankId rank, const WorkloadInfo& info) {
  switch (operation.kind) {
    case OpKind::send: return {hash_of(rank, operation.peer, operation.context_id(), operation.tag), 2};
    case OpKind::probe:
    case OpKind::receive: return {hash_of(operation.peer, rank, operation.context_id(), operation.tag), 2, true};
    case OpKind::collective:
      return {hash_of(operation.communicator), info.communicators[operation.communicator].size()};
    case OpKind::one_sided:
      if (operation.rma < RmaCall::lock_shared) return {};
      return {hash_of(rank, operation.peer, operation.tag), 2, operation.rma == RmaCall::unlock};
    default: return {};
  }
}

class Cutter {
 public:
  Cutter(WorkloadInfo& info, OperationStore& store) : info_(info), store_(store) {}

  /// Call it for every rank before any `keep`.
  void count(RankId rank, const OperationRange& range) {
    const Counts before = counts_until(rank, range.first.index);
    for (const auto& [side, own] : counts_until(rank, range.end.index)) {
      Whole& whole = wholes_[own.key];
      whole = {std::max(whole.first, before.contains(side) ? before.at(side).count : 0), std::min(whole.end, own.count),
               whole.sides + 1};
    }
  }

  void keep(RankId rank, const OperationRange& range) {
    Counts counts = counts_until(rank, range.first.index);
    std::vector<Operation> kept;
    std::int64_t written = 0;
    const auto flush = [&] {
      store_.write(rank, written, kept);
      written += std::ssize(kept);
      kept.clear();
    };
    const std::int64_t end = std::min(range.end.index + 1, store_.count(rank));
    store_.visit(rank, range.first.index, end, [&](const Operation& operation, std::int64_t index) {
      const Time compute = index == range.first.index ? range.first.lead : operation.compute;
      if (index == range.end.index) {
        // The call lies beyond the cut, but some of its computing may not.
        if (compute > range.end.lead)
          kept.push_back({.compute = compute - range.end.lead, .call = operation.call, .site = operation.site});
        return;
      }
      Operation& own = kept.emplace_back(is_whole(operation, rank, counts) ? operation : Operation());
      own.compute = compute;
      if (own.kind == OpKind::send && !own.internal) info_.count_send(own.bytes);
      if (kept.size() == 1024) flush();
    });
    flush();
    store_.truncate(rank, written);
  }

  [[nodiscard]] std::int64_t left_out() const { return left_out_; }

 private:
  struct Count {
    std::uint64_t key = 0;
    std::int64_t count = 0;
  };
  /// Of one rank, by key and side.
  using Counts = HashMap<Count>;
  /// The numbers of those that lie within the cut on every side.
  struct Whole {
    std::int64_t first = 0;
    std::int64_t end = std::numeric_limits<std::int64_t>::max();
    std::uint32_t sides = 0;
  };

  /// Counts the operation, and returns its number. A probe has that of the next receive.
  static std::int64_t take_number(const Operation& operation, const Matched& matched, Counts& counts) {
    Count& own = counts[matched.key + (matched.is_second ? 1 : 0)];
    own.key = matched.key;
    return operation.kind == OpKind::probe ? own.count : own.count++;
  }

  [[nodiscard]] Counts counts_until(RankId rank, std::int64_t end) const {
    Counts counts;
    store_.visit(rank, 0, end, [&](const Operation& operation, std::int64_t) {
      if (const Matched matched = matched_by(operation, rank, info_); matched.sides > 0)
        take_number(operation, matched, counts);
    });
    return counts;
  }

  bool is_whole(const Operation& operation, RankId rank, Counts& counts) {
    const Matched matched = matched_by(operation, rank, info_);
    if (matched.sides == 0 || (info_.lacks_receives && operation.kind == OpKind::send)) return true;
    const std::int64_t number = take_number(operation, matched, counts);
    const Whole& whole = wholes_[matched.key];
    const bool is_inside = whole.sides == matched.sides && number >= whole.first && number < whole.end;
    left_out_ += is_inside ? 0 : 1;
    return is_inside;
  }

  WorkloadInfo& info_;
  OperationStore& store_;
  HashMap<Whole> wholes_;
  std::int64_t left_out_ = 0;
};

}  // namespace

std::unique_ptr<Workload> cut_trace(std::unique_ptr<Workload> trace, const std::string& region) {
  WorkloadInfo info = trace->info();
  auto* const prepared = dynamic_cast<PreparedTrace*>(trace.get());
  if (prepared == nullptr) throw InputError("--region: a {} trace has no regions, phases or times", info.format);
  if (info.has_wildcards)
    throw InputError("{}: it cannot be cut, since it does not say what its wildcard receives took", info.name);
  const std::vector<OperationRange> ranges = ranges_of(*prepared, region);
  OperationStore store = prepared->take_store();
  info.p2p = {};
  info.sizes.clear();
  info.recorded = {};
  Cutter cutter(info, store);
  for (RankId rank = 0; rank < info.ranks; ++rank) cutter.count(rank, ranges[rank]);
  for (RankId rank = 0; rank < info.ranks; ++rank) cutter.keep(rank, ranges[rank]);
  info.approximations.push_back(
      fmt::format("Only {} is replayed, and all ranks start it together.", region) +
      (cutter.left_out() == 0
           ? ""
           : fmt::format(" Calls whose partner lies outside it ({}) are left out.", with_commas(cutter.left_out()))));
  return std::make_unique<PreparedTrace>(std::move(info), std::move(store));
}

}  // namespace fabrisim
