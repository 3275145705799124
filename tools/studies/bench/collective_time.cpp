#include "tools/studies/bench/collective_time.hpp"

#include "mpi_replay/trace/trace_builder.hpp"
#include "sim/error.hpp"
#include "tools/studies/bench/benchmark_loops.hpp"

namespace fabrisim {

CollectiveTime time_collective(Setup& setup, const CollectiveChoice& choice, const Execution& execution) {
  const std::uint32_t asked = setup.choice().job.ranks_per_node;
  const std::int64_t ranks =
      std::int64_t{choice.nodes} *
      (asked != 0 ? asked : default_ranks_per_node(setup.system().machine, setup.choice().job.on_gpus));
  if (ranks > rank_limit) throw InputError("--nodes: {} ranks are past the limit of {}", ranks, rank_limit);
  constexpr std::size_t calls = 2;
  const auto program = make_program(
      std::string(name_of(choice.kind)), static_cast<std::uint32_t>(ranks),
      collective_loop({.kind = choice.kind, .bytes = choice.bytes, .times_barrier = choice.times_barrier}, 1, calls)
          .program);
  const Result result = simulate(setup.arrange(*program), execution);
  CollectiveTime time{{}, time_limit, {}};
  double total_s = 0;
  for (const RankTimes& rank : result.ranks) {
    Time own;
    for (std::size_t call = 1; call <= calls; ++call)
      own += (rank.marks[2 * call + 1] - rank.marks[2 * call]) / std::int64_t{calls};
    total_s += to_seconds(own);
    time.least = std::min(time.least, own);
    time.most = std::max(time.most, own);
  }
  time.mean = from_seconds(total_s / static_cast<double>(ranks));
  return time;
}

}  // namespace fabrisim
