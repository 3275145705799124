#include "protocols/collectives/levels.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"

// Open MPI 5's hierarchical collectives, coll/han (Luo et al., IEEE Cluster 2020), with its default settings. Segments
// flow through a pipeline of stages within and among the nodes. The selection chooses the algorithm of each level.
//
// Limits: the real one pairs the root with the ranks at its place on the other nodes, and ours with their first.

namespace fabrisim {
namespace han {
namespace {

using enum Collective;

/// A collective on one of the two levels.
struct Stage {
  Collective kind;
  bool among_leaders;
};

constexpr auto stages = std::to_array<Stage>({{reduce, false}, {reduce, true}, {bcast, true}, {bcast, false}});

/// Among the leaders it makes non-blocking calls, for which the library has other algorithms.
Schedule run_stage(const Levels& levels, Stage stage, Slice slice) {
  if (!stage.among_leaders) return levels.in_node(stage.kind, slice.bytes, nullptr, slice.offset);
  CollectiveCall inner = levels.call_among_leaders(stage.kind);
  inner.bytes = slice.bytes;
  inner.non_blocking = true;
  return levels.among_leaders(std::move(inner), nullptr, slice.offset);
}

/// Each stage works on the segment that the one before it has just finished.
Schedule pipeline(const CollectiveCall& call) {
  const Levels levels(call);
  const auto own = std::span(stages).subspan(call.kind == bcast ? 2 : 0, call.kind == allreduce ? 4 : 2);
  const Bytes segment = segment_of(call, call.selection->segment());
  const std::int64_t segments = divide_up(call.bytes.count(), segment.count());
  for (std::int64_t round = 0; round + 1 < segments + std::ssize(own); ++round) {
    for (std::size_t stage = 0; stage < own.size(); ++stage) {
      const std::int64_t index = round - static_cast<std::int64_t>(stage);
      if (index < 0 || index >= segments || (own[stage].among_leaders && !levels.leads())) continue;
      const Slice slice{segment * index, std::min(segment, call.bytes - segment * index)};
      Fork fork(static_cast<std::uint8_t>(stage + 1), run_stage(levels, own[stage], slice));
      if (segments == 1) {
        co_yield std::move(fork.schedule);
      } else {
        co_yield fork;
      }
    }
    co_yield Step{};
  }
}

Schedule three_barriers(const CollectiveCall& call) {
  const Levels levels(call);
  co_yield levels.in_node(barrier, {});
  co_yield levels.among_leaders(barrier);
  co_yield levels.in_node(barrier, {});
}

/// All nodes hold as many ranks.
Schedule blocks(const CollectiveCall& call) {
  const Levels levels(call);
  const Bytes own_start = call.bytes * levels.own().first;
  CollectiveCall among = levels.call_among_leaders(call.kind);
  among.bytes = call.bytes * levels.own().size;
  if (call.kind != scatter) co_yield levels.in_node(gather, call.bytes, nullptr, own_start);
  co_yield levels.among_leaders(std::move(among));
  if (call.kind == scatter) co_yield levels.in_node(scatter, call.bytes, nullptr, own_start);
  if (call.kind == allgather) co_yield levels.in_node(bcast, call.total());
}

}  // namespace
}  // namespace han

Schedule through_han(const CollectiveCall& call) {
  if (call.kind == Collective::barrier) return in_node_order(call, han::three_barriers);
  return in_node_order(call, call.kind <= Collective::allreduce ? han::pipeline : han::blocks);
}

}  // namespace fabrisim
