// The generator `lbann`: data-parallel training of a neural network, after the pattern of LBANN. Back-propagation
// computes one layer after another, and starts an allreduce of each layer's gradients (4-byte floats) while it goes on
// to the next. All layers have the same size and time. There is no model parallelism and no reading of data.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

void generate_lbann(Settings& options, Skeleton& skeleton) {
  const std::uint32_t layers = options.count({"layers", "8", "each has an allreduce"}, {1, 100'000});
  const Bytes bytes = options.bytes({"size", "1 MiB", "of one layer's gradients"});
  const bool overlap = options.flag({"overlap", "true", "false makes each allreduce blocking"});
  const Time compute = read_compute(options);

  const auto layer = [=](const MpiRank& mpi) {
    const MpiRank floats = mpi.with_element_size(Bytes(4));
    mpi.compute(compute / layers);
    if (overlap) {
      floats.icollective(Collective::allreduce, bytes);
    } else {
      floats.allreduce(bytes);
    }
  };
  const auto wait = [](const MpiRank& mpi) { mpi.waitall(); };
  skeleton.loop_steps(read_iterations(options, "2"), {{layer, layers}, {wait}});
}

}  // namespace fabrisim
