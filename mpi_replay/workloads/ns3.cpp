// The generator `ns3`: a conservative parallel discrete-event simulation, after the pattern of distributed ns-3. In
// each round, ranks send a random number of messages to changing peers, and then agree on the next time by an 8-byte
// allreduce. Unlike in the real code, a receiver knows which messages will come, and posts a receive for each.

#include <algorithm>

#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/random_choices.hpp"

namespace fabrisim {

void generate_ns3(Settings& options, Skeleton& skeleton) {
  const std::uint32_t ranks = skeleton.ranks();
  const Bytes bytes = options.bytes({"size", "1 KiB", "the mean message"});
  // A rank has this many chances to send in a round, and takes each with a probability of one half.
  const std::uint32_t chances =
      2 * options.count({"messages", "4", "that a rank sends in a round, on average"}, {1, 100'000});
  const Time compute = read_compute(options);
  const RandomChoices choices(options);

  // At one chance, all ranks send the same distance ahead, so each has only one possible sender.
  const auto distance = [=](const MpiRank& mpi) {
    return 1 + choices.stream(ranks, mpi.iteration(), mpi.index()).below(std::max(ranks - 1, 1U));
  };
  const auto receive = [=](const MpiRank& mpi) {
    const std::int64_t from = (mpi.rank() + ranks - distance(mpi)) % ranks;
    if (choices.stream(from, mpi.iteration(), mpi.index()).below(2) == 0) mpi.irecv(from, mpi.index());
  };
  const auto send = [=](const MpiRank& mpi) {
    if (mpi.index() == 0) mpi.compute(uniform_around(compute, choices.stream(mpi.rank(), mpi.iteration(), chances)));
    Random random = choices.stream(mpi.rank(), mpi.iteration(), mpi.index());
    if (random.below(2) == 0)
      mpi.isend((mpi.rank() + distance(mpi)) % ranks, uniform_around(bytes, random), mpi.index());
  };
  const auto wait = [](const MpiRank& mpi) { mpi.waitall(); };
  const auto agree_on_time = [](const MpiRank& mpi) { mpi.allreduce(Bytes(8)); };
  skeleton.loop_steps(read_iterations(options, "10"), {{receive, chances}, {send, chances}, {wait}, {agree_on_time}});
}

}  // namespace fabrisim
