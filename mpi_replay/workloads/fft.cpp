// The generator `fft`: the transposes of a parallel FFT, after the pattern of the laser-plasma code pF3D. The ranks
// form a grid, and each iteration is an alltoall within every row and then one within every column. Blocks have one
// size, and the compute time is shared equally between the two.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

void generate_fft(Settings& options, Skeleton& skeleton) {
  const std::uint32_t ranks = skeleton.ranks();
  const Parameter row{"row", "", "ranks in a row; by default the grid is as square as can be"};
  const std::uint32_t width = options.has(row) ? options.count(row, {1, ranks}) : near_cube(ranks, 2).back();
  if (ranks % width != 0) options.refuse(row.key, "must divide the ranks");
  const Bytes bytes = options.bytes({"size", "16 KiB", "of the block for each peer"});
  const Time compute = read_compute(options);

  const CommunicatorSplit rows = skeleton.split([=](std::int64_t rank) { return rank / width; });
  const CommunicatorSplit columns = skeleton.split([=](std::int64_t rank) { return rank % width; });
  const auto transpose = [=](const MpiRank& mpi) {
    mpi.compute(compute / 2);
    mpi.on(mpi.index() == 0 ? rows : columns).alltoall(bytes);
  };
  skeleton.loop_steps(read_iterations(options, "10"), {{transpose, 2}});
}

}  // namespace fabrisim
