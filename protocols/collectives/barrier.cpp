#include "protocols/collectives/algorithms.hpp"

// MPI_Barrier, by empty messages. Dissemination is from Hensgen, Finkel and Manber, "Two Algorithms for Barrier
// Synchronization" (1988), and is what MPICH uses. The linear barrier and the double ring follow Open MPI.
//
// Limits: ranks of one node signal by messages here too, and not by flags in shared memory.

namespace fabrisim {

Schedule barrier_dissemination(const CollectiveCall& call) {
  for (std::uint32_t distance = 1; distance < call.size; distance *= 2) {
    co_yield Step{.send = {call.ahead(distance)}, .receive = {call.behind(distance)}};
  }
}

Schedule barrier_linear(const CollectiveCall& call) {
  if (call.me != 0) {
    co_yield Step{.send = {0}};
    co_yield Step{.receive = {0}};
    co_return;
  }
  for (std::uint32_t rank = 1; rank < call.size; ++rank)
    co_yield Step{.receive = {rank}, .waits = rank + 1 == call.size};
  for (std::uint32_t rank = 1; rank < call.size; ++rank) co_yield Step{.send = {rank}};
}

// A token goes round twice: to learn that all have come, and to tell them.
Schedule barrier_double_ring(const CollectiveCall& call) {
  for (int lap = 0; lap < 2 && call.size > 1; ++lap) {
    if (call.me != 0) co_yield Step{.receive = {call.behind(1)}};
    co_yield Step{.send = {call.ahead(1)}};
    if (call.me == 0) co_yield Step{.receive = {call.behind(1)}};
  }
}

}  // namespace fabrisim
