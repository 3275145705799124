// The generators `halo1d` to `halo5d`: the halo exchange of a stencil code on a periodic grid. In each iteration a rank
// exchanges one message with the neighbour at each face, and then joins an 8-byte allreduce, as a solver does for its
// residual. All faces have one size, and edges and corners are not exchanged.

#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {
namespace {

/// Who starts the messages of a halo that is on a GPU. In the order of the option's words.
enum class GpuMode : std::uint8_t { none, host_driven, stream_triggered, kernel_triggered };

/// Faces 0 and 1 are plus and minus along the last axis, which is the fastest; 2 and 3 along the one before, and so on.
RankId halo_neighbour(const std::vector<std::uint32_t>& lengths, const MpiRank& mpi) {
  const auto rank = static_cast<RankId>(mpi.rank());
  const auto face = static_cast<std::uint32_t>(mpi.index());
  std::uint32_t stride = 1;
  std::size_t axis = lengths.size() - 1;
  for (std::uint32_t faster = face / 2; faster > 0; --faster) stride *= lengths[axis--];
  const std::uint32_t at = rank / stride % lengths[axis];
  const std::uint32_t next = (at + (face % 2 == 0 ? 1 : lengths[axis] - 1)) % lengths[axis];
  return rank - at * stride + next * stride;
}

/// The kernel that packs the faces or unpacks them. Unless the host drives the exchange, it waits for the GPU only at
/// the end of the run.
void run_halo_kernel(const MpiRank& mpi, GpuMode mode, bool is_first, bool is_last) {
  if (mode == GpuMode::host_driven || is_first) {
    mpi.gpu(GpuStep::launch);
  } else if (mode == GpuMode::stream_triggered) {
    mpi.gpu(GpuStep::queued_launch);
  }
  if (mode == GpuMode::host_driven || is_last) mpi.gpu(GpuStep::synchronize);
}

}  // namespace

void generate_halo(Settings& options, Skeleton& skeleton, std::size_t dimensions) {
  const std::vector<std::uint32_t> lengths = near_cube(skeleton.ranks(), dimensions);
  const Bytes bytes = options.bytes({"size", "64 KiB", "of each face's message"});
  const Time compute = read_compute(options);
  const std::uint32_t iterations = read_iterations(options, "10");
  const auto mode = static_cast<GpuMode>(options.choice(
      {"gpu", "none", "who drives the exchange"}, {"none", "host-driven", "stream-triggered", "kernel-triggered"}));
  const Buffer buffer{.contiguous = options.flag({"contiguous", "true", "false makes the library pack each face"}),
                      .on_gpu = mode != GpuMode::none,
                      .triggered = mode >= GpuMode::stream_triggered};
  const bool as_collective =
      options.choice({"exchange", "messages", "the MPI calls"}, {"messages", "neighbourhood"}) == 1;
  const bool overlap = options.flag({"overlap", "false", "compute between the sends and the waits"});
  if (buffer.on_gpu) skeleton.require_gpus();

  const auto for_faces = [=](const MpiRank& mpi) {
    return (as_collective ? mpi.in_neighbourhood_collective() : mpi).with_buffer(buffer);
  };
  const auto pack = [=](const MpiRank& mpi) { run_halo_kernel(mpi, mode, mpi.iteration() == 0, false); };
  // A message's tag is the face that it leaves by, which is the opposite of the one that it arrives at.
  const auto receive = [=](const MpiRank& mpi) {
    if (!overlap && mpi.index() == 0) mpi.compute(compute);
    for_faces(mpi).irecv(halo_neighbour(lengths, mpi), mpi.index() ^ 1);
  };
  const auto send = [=](const MpiRank& mpi) { for_faces(mpi).isend(halo_neighbour(lengths, mpi), bytes, mpi.index()); };
  const auto wait = [=](const MpiRank& mpi) {
    if (overlap) mpi.compute(compute);
    mpi.waitall();
  };
  const auto unpack = [=](const MpiRank& mpi) { run_halo_kernel(mpi, mode, false, mpi.iteration() + 1 == iterations); };
  const auto reduce = [](const MpiRank& mpi) { mpi.allreduce(Bytes(8)); };

  const auto faces = static_cast<std::uint32_t>(2 * dimensions);
  const std::uint32_t kernels = buffer.on_gpu ? 1 : 0;
  skeleton.loop_steps(iterations,
                      {{pack, kernels}, {receive, faces}, {send, faces}, {wait}, {unpack, kernels}, {reduce}});
}

}  // namespace fabrisim
