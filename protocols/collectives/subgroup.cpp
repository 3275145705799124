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

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it is given
Schedule run_within(CollectiveCall inner, Algorithm* algorithm, Renumbering renumber, Bytes shift) {
  Schedule steps = algorithm != nullptr ? algorithm(inner) : inner.selection->schedule(inner);
  Step step;
  while (const Step* next = steps.next()) {
    step = *next;
    for (Transfer* transfer : {&step.send, &step.receive}) {
      if (transfer->peer < inner.size) transfer->peer = renumber(transfer->peer);
      transfer->part.offset += shift;
    }
    co_yield step;
  }
  step = {};
  co_yield step;
}

Schedule in_node_order(const CollectiveCall& call, Algorithm* algorithm) {
  const NodeMap& map = *call.nodes;
  if (map.in_blocks && call.split == 0) return algorithm(call);
  CollectiveCall ordered = call_within(call, call.kind, call.size, map.place_of[call.me], map.place_of[call.root]);
  ordered.nodes = call.nodes;
  for (std::size_t place = 0; place < call.sizes.size(); ++place)
    ordered.sizes.push_back(call.sizes[map.position_at[place]]);
  return run_within(std::move(ordered), algorithm, [&map](std::uint32_t place) { return map.position_at[place]; });
}

}  // namespace fabrisim
