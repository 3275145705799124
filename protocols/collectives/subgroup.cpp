#include "protocols/collectives/subgroup.hpp"

#include "protocols/collectives/node_map.hpp"
#include "protocols/collectives/selection.hpp"

namespace fabrisim {

CollectiveCall call_within(const CollectiveCall& whole, Collective kind, std::uint32_t size, std::uint32_t me,
                           std::uint32_t root) {
  return {.kind = kind,
          .size = size,
          .me = me,
          .root = root,
          .bytes = whole.bytes,
          .element = whole.element,
          .user_operator = whole.user_operator,
          .commutes = whole.commutes,
          .non_blocking = whole.non_blocking,
          .buffer = whole.buffer,
          .selection = whole.selection};
}

namespace {

void renumber_step(Step& step, std::uint32_t ranks, const Renumbering& renumber, Bytes shift) {
  for (StepMessage* message : {&step.send, &step.receive}) {
    if (message->peer < ranks) message->peer = renumber(message->peer);
    message->slice.offset += shift;
  }
}

Schedule renumbered_fork(Schedule steps, std::uint32_t ranks, const Renumbering& renumber, Bytes shift) {
  while (const Step* next = steps.next()) {
    Step step = *next;
    renumber_step(step, ranks, renumber, shift);
    co_yield step;
  }
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it is given
Schedule run_within(CollectiveCall inner, Algorithm* algorithm, Renumbering renumber, Bytes shift) {
  Schedule steps = algorithm != nullptr ? algorithm(inner) : inner.selection->schedule(inner);
  Fork current(0, {});
  while (const Step* next = steps.next()) {
    current.step = *next;
    renumber_step(current.step, inner.size, renumber, shift);
    if (next->lane != 0) current.schedule = renumbered_fork(steps.take_fork(), inner.size, renumber, shift);
    co_yield current;
  }
  current.step = {};
  co_yield current;
}

Schedule run_as(const CollectiveCall& whole, Collective kind, Bytes bytes, Algorithm* algorithm, Bytes shift) {
  CollectiveCall inner = call_within(whole, kind, whole.size, whole.me, whole.root);
  inner.bytes = bytes;
  if (has_sizes_by_rank(kind)) inner.sizes = whole.sizes;
  return run_within(std::move(inner), algorithm, std::identity(), shift);
}

Schedule in_segments(const CollectiveCall& call, Algorithm* algorithm, Bytes segment) {
  for (Bytes done; done < call.bytes; done += segment)
    co_yield run_as(call, call.kind, std::min(segment, call.bytes - done), algorithm, done);
}

Schedule in_node_order(const CollectiveCall& call, Algorithm* algorithm) {
  const NodeMap& map = *call.nodes;
  if (map.in_blocks && call.split == 0) return algorithm(call);
  CollectiveCall ordered = call_within(call, call.kind, call.size, map.place_of[call.me], map.place_of[call.root]);
  ordered.nodes = call.nodes;
  ordered.segment = call.segment;
  for (std::size_t place = 0; place < call.sizes.size(); ++place)
    ordered.sizes.push_back(call.sizes[map.position_at[place]]);
  return run_within(std::move(ordered), algorithm, [&map](std::uint32_t place) { return map.position_at[place]; });
}

}  // namespace fabrisim
