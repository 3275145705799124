#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"

namespace fabrisim {

namespace {

/// The root deals with every other rank directly, all at once.
Schedule linear(const CollectiveCall& call, Transfer Step::*at_root, Transfer Step::*elsewhere) {
  Step step{.waits = false};
  if (call.me != call.root) {
    step.*elsewhere = Transfer{call.root, {Bytes(), call.block(call.me)}}.unless_empty();
    co_yield step;
    co_return;
  }
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t rank = 0; rank < call.size; ++rank) {
    step.*at_root = Transfer{rank, layout.part(rank)}.unless_empty();
    if (rank != call.root) co_yield step;
  }
}

}  // namespace

Schedule gather_binomial(const CollectiveCall& call) { return binomial_up(call, Layout::by_rank(call), false); }
Schedule gather_linear(const CollectiveCall& call) { return linear(call, &Step::receive, &Step::send); }
Schedule scatter_binomial(const CollectiveCall& call) { return binomial_down(call, Layout::by_rank(call)); }
Schedule scatter_linear(const CollectiveCall& call) { return linear(call, &Step::send, &Step::receive); }

}  // namespace fabrisim
