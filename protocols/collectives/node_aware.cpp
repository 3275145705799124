#include "protocols/collectives/node_map.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/subgroup.hpp"

namespace fabrisim {
namespace {

using enum Collective;

/// The two levels of a call whose ranks are in node order. A node's leader is its first rank, or the root.
class Levels {
 public:
  explicit Levels(const CollectiveCall& call)
      : call_(call),
        map_(*call.nodes),
        node_(map_.node_at(call.me)),
        root_node_(map_.node_at(call.root)),
        own_(map_.places_of(node_)) {}

  [[nodiscard]] Side own() const { return own_; }
  [[nodiscard]] std::uint32_t leader_of(std::uint32_t node) const {
    return node == root_node_ ? call_.root : map_.starts[node];
  }
  [[nodiscard]] std::uint32_t leader() const { return leader_of(node_); }
  [[nodiscard]] bool leads() const { return call_.me == leader(); }

  [[nodiscard]] Schedule in_node(Collective kind, Bytes bytes, Algorithm* algorithm = nullptr) const {
    CollectiveCall inner = call_within(call_, kind, own_.size, call_.me - own_.first, leader() - own_.first);
    inner.bytes = bytes;
    return run_within(std::move(inner), algorithm, [this](std::uint32_t rank) { return own_.first + rank; });
  }

  /// With `blocks`, each leader's block is all those of its node.
  [[nodiscard]] Schedule among_leaders(Collective kind, Algorithm* algorithm = nullptr,
                                       const Layout* blocks = nullptr) const {
    if (!leads()) return {};
    CollectiveCall inner = call_within(call_, kind, map_.nodes(), node_, root_node_);
    for (std::uint32_t node = 0; blocks != nullptr && node < map_.nodes(); ++node) {
      inner.sizes.push_back(blocks->part(map_.places_of(node).first, map_.places_of(node).size).bytes);
    }
    return run_within(std::move(inner), algorithm, [this](std::uint32_t node) { return leader_of(node); });
  }

  /// Each rank's block, straight to or from its leader.
  [[nodiscard]] Schedule blocks_in_node(const Layout& blocks, Transfer Step::*at_leader,
                                        Transfer Step::*elsewhere) const {
    Step step{.waits = false};
    for (std::uint32_t rank = own_.first; own_.holds(rank); ++rank) {
      if (rank == leader() || (!leads() && rank != call_.me)) continue;
      step.*(leads() ? at_leader : elsewhere) = Transfer{leads() ? rank : leader(), blocks.part(rank)}.unless_empty();
      co_yield step;
    }
    co_yield Step{};
  }

 private:
  const CollectiveCall& call_;
  const NodeMap& map_;
  std::uint32_t node_;
  std::uint32_t root_node_;
  Side own_;
};

/// The word goes down a tree, and then each rank reads the leader's buffer itself.
Schedule bcast_by_reading(const CollectiveCall& call) {
  Schedule tree = bcast_k_nomial(call);
  while (const Step* next = tree.next()) {
    Step step = *next;
    step.notices = true;
    co_yield step;
  }
  co_yield Step{};
  if (call.me != call.root) co_yield Step{.reads = call.bytes};
}

Schedule with_switches(const CollectiveCall& call) {
  const Transfer both{Transfer::switches, {Bytes(), call.bytes}};
  const bool at_root = call.me == call.root;
  co_yield Step{.send = call.kind != bcast || at_root ? both : Transfer{},
                .receive = !is_rooted(call.kind) || (call.kind == reduce) == at_root ? both : Transfer{},
                .combines = call.kind != bcast};
}

enum class Way : std::uint8_t { by_messages, offloaded, shared_memory };

Schedule one_buffer(const CollectiveCall& call, Way way) {
  const Levels levels(call);
  // A barrier's messages are empty, for which the selection would send nothing.
  const bool empty = call.kind == barrier;
  const bool shares = way == Way::shared_memory;
  if (call.kind != bcast)
    co_yield levels.in_node(reduce, call.bytes, shares ? reduce_k_nomial : empty ? reduce_binomial : nullptr);
  if (way != Way::offloaded) {
    co_yield levels.among_leaders(call.kind);
  } else if (levels.leads()) {
    co_yield with_switches(call);
  }
  if (call.kind != reduce)
    co_yield levels.in_node(bcast, call.bytes, shares ? bcast_by_reading : empty ? bcast_binomial : nullptr);
}

template <Algorithm* Spread = nullptr>
Schedule blocks(const CollectiveCall& call) {
  const Levels levels(call);
  const Layout layout = Layout::by_rank(call);
  if (call.kind == scatter) {
    co_yield levels.among_leaders(scatter, scatter_binomial, &layout);
    co_yield levels.blocks_in_node(layout, &Step::send, &Step::receive);
    co_return;
  }
  co_yield levels.blocks_in_node(layout, &Step::receive, &Step::send);
  if (call.kind == gather) {
    co_yield levels.among_leaders(gather, gather_binomial, &layout);
    co_return;
  }
  co_yield levels.among_leaders(allgather, nullptr, &layout);
  co_yield levels.in_node(bcast, layout.all().bytes, Spread);
}

}  // namespace

Schedule through_leaders(const CollectiveCall& call) {
  return in_node_order(call, [](const CollectiveCall& ordered) { return one_buffer(ordered, Way::by_messages); });
}

Schedule through_switches(const CollectiveCall& call) {
  return in_node_order(call, [](const CollectiveCall& ordered) { return one_buffer(ordered, Way::offloaded); });
}

Schedule through_shared_memory(const CollectiveCall& call) {
  if (call.kind >= allgather) return in_node_order(call, blocks<bcast_by_reading>);
  return in_node_order(call, [](const CollectiveCall& ordered) { return one_buffer(ordered, Way::shared_memory); });
}

Schedule blocks_through_leaders(const CollectiveCall& call) { return in_node_order(call, blocks<>); }

// After a scan within each node, its last rank holds the node's total. Those scan among themselves, and each tells
// its node what came before it.
Schedule scan_node_aware(const CollectiveCall& call) {
  const NodeMap& map = *call.nodes;
  const std::uint32_t node = map.node_at(call.me);
  const Side own = map.places_of(node);
  const Renumbering in_node = [own](std::uint32_t rank) { return own.first + rank; };
  const Renumbering last_of = [&map](std::uint32_t other) { return map.starts[other + 1] - 1; };
  co_yield run_within(call_within(call, call.kind, own.size, call.me - own.first), scan_recursive_doubling, in_node);
  if (call.me == last_of(node))
    co_yield run_within(call_within(call, call.kind, map.nodes(), node), scan_recursive_doubling, last_of);
  if (node > 0)
    co_yield run_within(call_within(call, bcast, own.size, call.me - own.first, own.size - 1), bcast_binomial, in_node);
}

}  // namespace fabrisim
