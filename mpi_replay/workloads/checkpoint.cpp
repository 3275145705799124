// The generator `checkpoint`: each rank writes a file of its own, striped over all the storage nodes, and then waits
// for the others.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

void generate_checkpoint(Settings& options, Skeleton& skeleton) {
  const Bytes bytes = options.bytes({"size", "64 MiB", "that each rank writes"}, {Bytes(1), size_limit});
  const Bytes stripe = options.bytes({"stripe", "4 MiB", "of each write"}, {kibibytes(64), size_limit});
  const std::uint32_t at_once = options.count({"writes", "8", "that a rank has under way"}, {1, 1024});
  const Time compute = read_compute(options);
  const auto stripes = static_cast<std::uint32_t>(divide_up(bytes.count(), stripe.count()));
  skeleton.require_storage();

  const auto work = [=](const MpiRank& mpi) { mpi.compute(compute); };
  // An iteration's requests count from 1, and files start on different servers.
  const auto write = [=](const MpiRank& mpi) {
    if (mpi.index() >= at_once) mpi.wait(static_cast<MpiRequest>(mpi.index() - at_once + 1));
    mpi.iwrite(mpi.rank() + mpi.index(), std::min(stripe, bytes - stripe * mpi.index()));
  };
  const auto close = [](const MpiRank& mpi) {
    mpi.waitall();
    mpi.barrier();
  };
  skeleton.loop_steps(read_iterations(options, "1"), {{work}, {write, stripes}, {close}});
}

}  // namespace fabrisim
