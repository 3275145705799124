#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"

// MPI_Gather, MPI_Scatter and their v-forms. The binomial trees and the direct messages follow MPICH, and the
// sequential and synchronised forms Open MPI.
//
// Limits: a tree's copies through temporary buffers take no time. The synchronised gather sends each block whole, where
// Open MPI sends a first segment apart.

namespace fabrisim {

namespace {

/// The root deals with every other rank directly: all at once, or with `in_turn` one after another.
Schedule with_root(const CollectiveCall& call, StepMessage Step::*at_root, StepMessage Step::*elsewhere, bool in_turn) {
  const Layout layout = Layout::by_rank(call);
  Step step{.waits = in_turn};
  if (call.me != call.root) {
    step.*elsewhere = StepMessage{call.root, layout.slice(call.me)}.unless_empty();
    co_yield step;
    co_return;
  }
  for (std::uint32_t rank = 0; rank < call.size; ++rank) {
    step.*at_root = StepMessage{rank, layout.slice(rank)}.unless_empty();
    if (rank != call.root) co_yield step;
  }
}

}  // namespace

Schedule gather_binomial(const CollectiveCall& call) { return binomial_up(call, Layout::by_rank(call), false); }
Schedule gather_linear(const CollectiveCall& call) { return with_root(call, &Step::receive, &Step::send, false); }
Schedule gather_sequential(const CollectiveCall& call) { return with_root(call, &Step::receive, &Step::send, true); }

// A rank sends only once the root has asked it, so nothing arrives unexpected.
Schedule gather_synchronised(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  if (call.me != call.root) {
    co_yield Step{.receive = {call.root}};
    co_yield Step{.send = {call.root, layout.slice(call.me)}};
  }
  for (std::uint32_t rank = 0; call.me == call.root && rank < call.size; ++rank) {
    if (rank != call.root) co_yield Step{.send = {rank}, .receive = {rank, layout.slice(rank)}};
  }
}

Schedule scatter_binomial(const CollectiveCall& call) { return binomial_down(call, Layout::by_rank(call)); }
Schedule scatter_linear(const CollectiveCall& call) { return with_root(call, &Step::send, &Step::receive, false); }
Schedule scatter_sequential(const CollectiveCall& call) { return with_root(call, &Step::send, &Step::receive, true); }

}  // namespace fabrisim
