// The generator `nwchem`: dynamic load balancing over one-sided calls, after the pattern of NWChem on Global Arrays.
// For each task, a rank increments a counter on rank 0, gets two tiles from random owners, computes, and accumulates a
// tile at a third. Unlike in the real code, every rank does the same number of tasks, however quick it is.

#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/random_choices.hpp"

namespace fabrisim {

void generate_nwchem(Settings& options, Skeleton& skeleton) {
  const std::uint32_t ranks = skeleton.ranks();
  const Bytes bytes = options.bytes({"size", "64 KiB", "the mean tile"});
  const Time compute = read_compute(options);
  const std::uint32_t tasks = read_iterations(options, "10");
  const RandomChoices choices(options);
  enum Choice : std::uint8_t { first_input = 1, output = 4, duration = 5 };

  const auto take_task = [](const MpiRank& mpi) { mpi.get_accumulate(0, Bytes(8)); };
  const auto get_tile = [=](const MpiRank& mpi) {
    Random random = choices.stream(mpi.rank(), mpi.iteration(), first_input + mpi.index());
    const RankId owner = random.below(ranks);
    mpi.rget(owner, uniform_around(bytes, random));
  };
  const auto wait_for_tiles = [](const MpiRank& mpi) { mpi.flush_local_all(); };
  const auto add_result = [=](const MpiRank& mpi) {
    mpi.compute(uniform_around(compute, choices.stream(mpi.rank(), mpi.iteration(), duration)));
    Random random = choices.stream(mpi.rank(), mpi.iteration(), output);
    const RankId owner = random.below(ranks);
    mpi.accumulate(owner, uniform_around(bytes, random));
  };
  skeleton.loop_steps(tasks, {{take_task}, {get_tile, 2}, {wait_for_tiles}, {add_result}});
  skeleton.once([](const MpiRank& mpi) { mpi.flush_all(); });
  skeleton.once([](const MpiRank& mpi) { mpi.barrier(); });
}

}  // namespace fabrisim
