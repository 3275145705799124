#include "protocols/collectives/between_groups.hpp"

#include <algorithm>

#include "protocols/collectives/subgroup.hpp"

namespace fabrisim {
namespace {

class Groups {
 public:
  explicit Groups(const CollectiveCall& call)
      : call_(call),
        own_(local_group(call.size, call.split, call.me)),
        far_(peer_group(call.size, call.split, call.me)) {}

  [[nodiscard]] Schedule schedule() const {
    using enum Collective;
    switch (call_.kind) {
      case bcast: return rooted_tree(&Step::send, &Step::receive);
      case reduce: return rooted_tree(&Step::receive, &Step::send);
      case gather:
      case gatherv: return direct(call_.root, &Step::receive, &Step::send);
      case scatter:
      case scatterv: return direct(call_.root, &Step::send, &Step::receive);
      case allgather:
      case allgatherv: return gather_and_bcast();
      case alltoall:
      case alltoallv:
      case alltoallw: return pairwise();
      case reduce_scatter:
      case reduce_scatter_block: return through_leaders(reduce, total(own_), scatterv);
      case barrier: return through_leaders(barrier, Bytes(1), bcast);  // MPICH releases the groups with one byte
      default: return through_leaders(reduce, call_.bytes, bcast);
    }
  }

 private:
  [[nodiscard]] bool leads() const { return call_.me == own_.first; }

  [[nodiscard]] Bytes total(PositionRange side) const {
    Bytes sum;
    for (std::uint32_t i = 0; i < side.size; ++i) sum += call_.block(side.first + i);
    return sum;
  }

  /// A collective of this rank's own group, rooted at its first rank.
  [[nodiscard]] Schedule within_group(Collective kind, Bytes bytes) const {
    CollectiveCall inner = call_within(call_, kind, own_.size, call_.me - own_.first);
    inner.bytes = bytes;
    for (std::uint32_t i = 0; has_sizes_by_rank(kind) && i < own_.size; ++i) {
      inner.sizes.push_back(call_.block(own_.first + i));
    }
    return run_within(std::move(inner), nullptr, [this](std::uint32_t rank) { return own_.first + rank; });
  }

  [[nodiscard]] Schedule rooted_tree(StepMessage Step::*at_root, StepMessage Step::*at_leader) const {
    Step step;
    if (call_.me == call_.root)
      step.*at_root = StepMessage{far_.first, {Bytes(), call_.block(far_.first)}}.unless_empty();
    if (own_.holds(call_.root)) {
      co_yield step;
      co_return;
    }
    if (leads()) step.*at_leader = StepMessage{call_.root, {Bytes(), call_.bytes}}.unless_empty();
    if (call_.kind == Collective::bcast) co_yield step;
    co_yield within_group(call_.kind, call_.bytes);
    if (call_.kind == Collective::reduce) co_yield step;
  }

  [[nodiscard]] Schedule through_leaders(Collective inwards, Bytes bytes, Collective outwards) const {
    co_yield within_group(inwards, bytes);
    const StepMessage both{far_.first, {Bytes(), bytes}};
    if (leads()) co_yield Step{both, both};
    co_yield within_group(outwards, bytes);
  }

  [[nodiscard]] Schedule direct(std::uint32_t root, StepMessage Step::*at_root, StepMessage Step::*elsewhere) const {
    Step step{.waits = false};
    if (far_.holds(root)) {
      step.*elsewhere = StepMessage{root, {Bytes(), call_.block(call_.me)}}.unless_empty();
      co_yield step;
    }
    for (std::uint32_t rank = far_.first; call_.me == root && far_.holds(rank); ++rank) {
      step.*at_root = StepMessage{rank, {Bytes(), call_.block(rank)}}.unless_empty();
      co_yield step;
    }
  }

  [[nodiscard]] Schedule gather_and_bcast() const {
    co_yield direct(own_.first, &Step::receive, &Step::send);
    co_yield direct(far_.first, &Step::receive, &Step::send);
    co_yield Step{};
    co_yield within_group(Collective::bcast, total(far_));
  }

  [[nodiscard]] Schedule pairwise() const {
    const std::uint32_t steps = std::max(own_.size, far_.size);
    const std::uint32_t me = call_.me - own_.first;
    const bool by_pair = has_sizes_by_pair(call_.kind);
    for (std::uint32_t i = 0; i < steps; ++i) {
      const std::uint32_t to = far_.first + (me + i) % steps;
      const std::uint32_t from = far_.first + (me + steps - i) % steps;
      Step step;
      if (far_.holds(to)) step.send = {to, {Bytes(), call_.block(by_pair ? to : call_.me)}};
      if (far_.holds(from)) step.receive = {from, {Bytes(), by_pair ? call_.block_from(from) : call_.block(from)}};
      co_yield Step{step.send.unless_empty(), step.receive.unless_empty()};
    }
  }

  const CollectiveCall& call_;
  PositionRange own_;
  PositionRange far_;
};

}  // namespace

Schedule between_groups(const CollectiveCall& call) {
  const Groups groups(call);
  co_yield groups.schedule();
}

}  // namespace fabrisim
