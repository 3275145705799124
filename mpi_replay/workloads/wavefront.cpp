// The generator `wavefront`: the pipelined sweeps of a transport code such as Sweep3D, on a grid that does not wrap.
// An iteration is one sweep from each of the four corners. In a sweep, a rank receives a block's edges from its two
// upstream neighbours, computes, and sends to the two downstream, block after block. All calls are blocking, and all
// blocks have the same size and time.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {
namespace {

struct WavefrontGrid {
  static constexpr std::int64_t corners = 4;
  std::int64_t width;
  std::int64_t height;
  std::int64_t blocks;

  /// The neighbour along the row (index 0) or the column (index 1) in the present sweep; -1 beyond the grid's edge.
  [[nodiscard]] std::int64_t neighbour(const MpiRank& mpi, bool downstream) const {
    const std::int64_t corner = mpi.iteration() / blocks % corners;
    const bool along_row = mpi.index() == 0;
    const bool sweep_ascends = (along_row ? corner % 2 : corner / 2) == 0;
    const std::int64_t direction = sweep_ascends == downstream ? 1 : -1;
    const std::int64_t coordinate = (along_row ? mpi.rank() % width : mpi.rank() / width) + direction;
    if (coordinate < 0 || coordinate >= (along_row ? width : height)) return -1;
    return mpi.rank() + direction * (along_row ? 1 : width);
  }
};

}  // namespace

void generate_wavefront(Settings& options, Skeleton& skeleton) {
  const std::uint32_t width = near_cube(skeleton.ranks(), 2).back();
  const WavefrontGrid grid{width, skeleton.ranks() / width,
                           options.count({"blocks", "8", "that a sweep passes on one after another"}, {1, 1'000'000})};
  const Bytes bytes = options.bytes({"size", "4 KiB", "of a block's edge"});
  const std::int64_t blocks_per_iteration = WavefrontGrid::corners * grid.blocks;
  const Time compute = read_compute(options) / blocks_per_iteration;

  const auto receive = [=](const MpiRank& mpi) {
    if (const std::int64_t from = grid.neighbour(mpi, false); from >= 0) mpi.receive(from);
  };
  const auto send = [=](const MpiRank& mpi) {
    if (mpi.index() == 0) mpi.compute(compute);
    if (const std::int64_t to = grid.neighbour(mpi, true); to >= 0) mpi.send(to, bytes);
  };
  // The loop runs once for each block.
  skeleton.loop_steps(read_iterations(options, "2") * blocks_per_iteration, {{receive, 2}, {send, 2}});
}

}  // namespace fabrisim
