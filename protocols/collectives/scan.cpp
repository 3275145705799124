#include "protocols/collectives/algorithms.hpp"

// MPI_Scan and MPI_Exscan, which send the same messages. Recursive doubling follows MPICH, and the linear chain Open
// MPI.
//
// Limits: each received buffer is reduced once, though the real recursive doubling may reduce it into both the running
// total and the result.

namespace fabrisim {

// Each rank sends its running total, and adds to its own result only what comes from lower ranks.
Schedule scan_recursive_doubling(const CollectiveCall& call) {
  for (std::uint32_t distance = 1; distance < call.size; distance *= 2) {
    const StepMessage both{call.me ^ distance, {Bytes(), call.bytes}};
    if (both.peer < call.size) co_yield Step{.send = both, .receive = both, .combines = true};
  }
}

Schedule scan_linear(const CollectiveCall& call) {
  const Slice all{Bytes(), call.bytes};
  if (call.me > 0) co_yield Step{.receive = {call.me - 1, all}, .combines = true};
  if (call.me + 1 < call.size) co_yield Step{.send = {call.me + 1, all}};
}

}  // namespace fabrisim
