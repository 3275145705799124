// The generator `genome`: look-ups in a distributed hash table, as in genome assembly. In each iteration a rank
// computes, sends a batch of small queries to random ranks, and waits for the answers. A query is a one-sided atomic
// with an answer of its own size. Keys are uniform, so no rank is a hot spot.

#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/random_choices.hpp"

namespace fabrisim {

void generate_genome(Settings& options, Skeleton& skeleton) {
  const std::uint32_t ranks = skeleton.ranks();
  const Bytes bytes = options.bytes({"size", "64", "of a query, and of its answer"});
  const std::uint32_t queries = options.count({"queries", "16", "that a rank has outstanding"}, {1, 1'000'000});
  const Time compute = read_compute(options);
  const std::uint32_t batches = read_iterations(options, "10");
  const RandomChoices choices(options);

  const auto query = [=](const MpiRank& mpi) {
    if (mpi.index() == 0) mpi.compute(compute);
    mpi.rget_accumulate(choices.stream(mpi.rank(), mpi.iteration(), mpi.index()).below(ranks), bytes);
  };
  const auto wait_for_answers = [](const MpiRank& mpi) { mpi.flush_local_all(); };
  skeleton.loop_steps(batches, {{query, queries}, {wait_for_answers}});
  skeleton.once([](const MpiRank& mpi) { mpi.flush_all(); });
  skeleton.once([](const MpiRank& mpi) { mpi.barrier(); });
}

}  // namespace fabrisim
