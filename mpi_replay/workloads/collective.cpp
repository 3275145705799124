// The generators that are named after a collective, such as `allreduce`: all ranks compute and then call it.
// The v and w forms get the same size for every rank.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

void generate_collective(Settings& options, Skeleton& skeleton, Collective kind) {
  const Parameter size{"size", "8", "the buffer of a bcast, reduction or scan; otherwise one rank's block"};
  const Bytes bytes = kind == Collective::barrier ? Bytes() : options.bytes(size);
  const std::uint32_t root =
      is_rooted(kind) ? options.count({"root", "0", "the root's rank"}, {0, skeleton.ranks() - 1}) : 0;
  const Time compute = read_compute(options);
  skeleton.loop(read_iterations(options, "1"), [=](const MpiRank& mpi) {
    mpi.compute(compute);
    mpi.collective(kind, bytes, root);
  });
}

}  // namespace fabrisim
