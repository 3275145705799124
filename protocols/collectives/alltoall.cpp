#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/layout.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Alltoall and its v- and w-forms. Bruck's algorithm, the scattered non-blocking sends and the pairwise exchange
// are in Thakur, Rabenseifner and Gropp, "Optimization of Collective Communication Operations in MPICH" (2005). The
// linear one follows Open MPI.
//
// Limits: Bruck's rotations before and after take no time, though each step's packing does. An exchange of limited
// width waits for a whole batch before it starts the next.

namespace fabrisim {

namespace {

Step exchange(const CollectiveCall& call, std::uint32_t to, std::uint32_t from) {
  return {.send = StepMessage{to, {Bytes(), call.block(to)}}.unless_empty(),
          .receive = StepMessage{from, {Bytes(), call.block_from(from)}}.unless_empty()};
}

Schedule in_batches(const CollectiveCall& call, std::uint32_t batch) {
  for (std::uint32_t first = 0; first < call.size; first += batch) {
    const std::uint32_t end = std::min(first + batch, call.size);
    for (std::uint32_t offset = std::max(first, 1U); offset < end; ++offset) {
      co_yield Step{.receive = exchange(call, call.behind(offset), call.ahead(offset)).receive, .waits = false};
    }
    for (std::uint32_t offset = std::max(first, 1U); offset < end; ++offset) {
      co_yield Step{.send = exchange(call, call.behind(offset), call.ahead(offset)).send, .waits = offset + 1 == end};
    }
  }
}

}  // namespace

// A block that has `i` ranks to go moves in the steps that are the set bits of `i`.
Schedule alltoall_bruck(const CollectiveCall& call) {
  for (std::uint32_t bit = 1; bit < call.size; bit *= 2) {
    const std::uint32_t rest = call.size % (2 * bit);
    const std::uint32_t blocks = call.size / (2 * bit) * bit + (rest > bit ? rest - bit : 0);
    const Slice slice{Bytes(), call.bytes * blocks};
    co_yield Step{.send = {call.ahead(bit), slice}, .receive = {call.behind(bit), slice}, .blocks = blocks};
  }
}

// As in MPICH, where offset 0 is the rank itself.
Schedule alltoall_scattered(const CollectiveCall& call) { return in_batches(call, 32); }

// No rank's data arrives before its receiver has entered the call. The times of Cray MPICH suggest this.
Schedule alltoall_synchronised(const CollectiveCall& call) {
  co_yield run_as(call, Collective::barrier, Bytes());
  co_yield alltoall_scattered(call);
}

Schedule alltoall_linear(const CollectiveCall& call) {
  return in_batches(call, call.width == 0 ? call.size : std::min(call.width, call.size));
}

Schedule alltoall_pairwise(const CollectiveCall& call) {
  for (std::uint32_t step = 1; step < call.size; ++step) {
    const bool by_xor = std::has_single_bit(call.size);
    co_yield exchange(call, by_xor ? call.me ^ step : call.ahead(step), by_xor ? call.me ^ step : call.behind(step));
  }
}

}  // namespace fabrisim
