#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Reduce_scatter and MPI_Reduce_scatter_block. Recursive halving, recursive doubling and the pairwise exchange are
// in Thakur, Rabenseifner and Gropp, "Optimization of Collective Communication Operations in MPICH" (2005). The ring,
// the butterfly, and a reduce followed by a scatter follow Open MPI.
//
// Limits: where the rank count is no power of two, halving, doubling and the butterfly all fold the extra ranks onto
// their neighbours.

namespace fabrisim {

namespace {

/// What the power of two of ranks that stay do, so that each ends with the blocks of those that it stands for.
using AmongFolded = Schedule(const Fold&, const Layout&, std::uint32_t inner);

Schedule folded(const CollectiveCall& call, AmongFolded* exchanges) {
  const Layout layout = Layout::by_rank(call);
  const Fold fold(call.size);
  if (fold.sits_out(call.me)) {
    co_yield Step{.send = {call.me + 1, layout.all()}};
    co_yield Step{.receive = StepMessage{call.me + 1, layout.slice(call.me)}.unless_empty()};
    co_return;
  }
  if (fold.stands_in(call.me)) co_yield Step{.receive = {call.me - 1, layout.all()}, .combines = true};
  co_yield exchanges(fold, layout, fold.inner(call.me));
  if (fold.stands_in(call.me))
    co_yield Step{.send = StepMessage{call.me - 1, layout.slice(call.me - 1)}.unless_empty()};
}

Step swap_with(std::uint32_t peer, Slice sent, Slice received, bool combines = true) {
  return {.send = StepMessage{peer, sent}.unless_empty(),
          .receive = StepMessage{peer, received}.unless_empty(),
          .combines = combines};
}

Schedule halving(const Fold& fold, const Layout& layout, std::uint32_t inner) {
  for (std::uint32_t distance = fold.size() / 2; distance > 0; distance /= 2) {
    co_yield swap_with(fold.outer(inner ^ distance), fold.blocks(layout, inner ^ distance, distance),
                       fold.blocks(layout, inner, distance));
  }
}

/// Halving with the nearest rank first keeps the ranks' order, but leaves each with its mirror image's blocks.
Schedule butterfly(const Fold& fold, const Layout& layout, std::uint32_t inner) {
  std::uint32_t mirror = 0;
  for (std::uint32_t distance = 1, count = fold.size() / 2; count > 0; distance *= 2, count /= 2) {
    if ((inner & distance) != 0) mirror += count;
    co_yield swap_with(fold.outer(inner ^ distance), fold.blocks(layout, mirror ^ count, count),
                       fold.blocks(layout, mirror, count));
  }
  if (mirror != inner)
    co_yield swap_with(fold.outer(mirror), fold.blocks(layout, mirror, 1), fold.blocks(layout, inner, 1), false);
}

/// A rank passes on every block but those of the ranks that it has met.
Schedule doubling(const Fold& fold, const Layout& layout, std::uint32_t inner) {
  for (std::uint32_t distance = 1; distance < fold.size(); distance *= 2) {
    const auto all_but = [&](std::uint32_t owner) {
      const Slice met = fold.blocks(layout, owner, distance);
      return Slice{met.offset + met.bytes, layout.all().bytes - met.bytes};
    };
    co_yield swap_with(fold.outer(inner ^ distance), all_but(inner), all_but(inner ^ distance));
  }
}

}  // namespace

Schedule reduce_scatter_recursive_halving(const CollectiveCall& call) { return folded(call, halving); }
Schedule reduce_scatter_butterfly(const CollectiveCall& call) { return folded(call, butterfly); }
Schedule reduce_scatter_recursive_doubling(const CollectiveCall& call) { return folded(call, doubling); }

Schedule reduce_scatter_nonoverlapping(const CollectiveCall& call) {
  co_yield run_as(call, Collective::reduce, call.total());
  co_yield run_as(call, has_sizes_by_rank(call.kind) ? Collective::scatterv : Collective::scatter, call.bytes);
}

Schedule reduce_scatter_binomial(const CollectiveCall& call) {
  co_yield run_as(call, Collective::reduce, call.total(), reduce_binomial);
  co_yield scatter_linear(call);
}

Schedule reduce_scatter_pairwise(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t step = 1; step < call.size; ++step) {
    co_yield Step{.send = {call.ahead(step), layout.slice(call.ahead(step))},
                  .receive = {call.behind(step), layout.slice(call.me)},
                  .combines = true};
  }
}

Schedule reduce_scatter_ring(const CollectiveCall& call) { return ring_reduce_scatter(call, Layout::by_rank(call)); }

Schedule reduce_scatter_node_ring(const CollectiveCall& call) { return in_node_order(call, reduce_scatter_ring); }

}  // namespace fabrisim
