#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {
namespace {

/// Empty if there are no such lengths with none above `longest`.
std::vector<std::uint32_t> lengths_up_to(std::uint32_t ranks, std::size_t dimensions, std::uint32_t longest) {
  if (dimensions == 1) return ranks <= longest ? std::vector{ranks} : std::vector<std::uint32_t>{};
  for (std::uint32_t length = 1; length <= std::min(ranks, longest); ++length) {
    if (ranks % length != 0) continue;
    std::vector<std::uint32_t> lengths = lengths_up_to(ranks / length, dimensions - 1, length);
    if (lengths.empty()) continue;
    lengths.insert(lengths.begin(), length);
    return lengths;
  }
  return {};
}

enum class Drive : std::uint8_t { no_gpu, host_driven, stream_triggered, kernel_triggered };

struct Halo {
  std::vector<std::uint32_t> lengths;
  Bytes bytes;
  Time compute;
  std::int64_t iterations;
  Drive drive;
  bool contiguous;
  bool as_collective;
  bool overlap;

  /// Faces go plus then minus, from the fastest axis on.
  [[nodiscard]] RankId neighbour(RankId rank, std::uint32_t face) const {
    std::uint32_t stride = 1;
    std::size_t axis = lengths.size() - 1;
    for (std::uint32_t faster = face / 2; faster > 0; --faster) stride *= lengths[axis--];
    const std::uint32_t at = rank / stride % lengths[axis];
    const std::uint32_t next = (at + (face % 2 == 0 ? 1 : lengths[axis] - 1)) % lengths[axis];
    return rank - at * stride + next * stride;
  }

  /// The two steps before the sends, which pack the faces, or the two after the waits, which unpack them.
  [[nodiscard]] Operation drive_gpu(std::uint32_t step, bool at_the_start, bool at_the_end) const {
    if (step == 1) return drive == Drive::host_driven || at_the_end ? gpu_step(GpuStep::synchronize) : Operation();
    if (drive == Drive::host_driven || at_the_start) return gpu_step(GpuStep::launch);
    return drive == Drive::stream_triggered ? gpu_step(GpuStep::queued_launch) : Operation();
  }

  [[nodiscard]] Operation exchange(RankId rank, std::uint32_t step, std::uint32_t faces) const {
    Operation operation = wait_for(step - 2 * faces + 1);
    if (step < 2 * faces) {
      const std::uint32_t face = step % faces;
      const std::uint32_t number = step < faces ? face ^ 1U : face;
      const std::int32_t tag = as_collective ? internal_tag(number) : static_cast<std::int32_t>(number);
      operation = step < faces ? receive_from(neighbour(rank, face), tag, step + 1)
                               : send_to(neighbour(rank, face), tag, bytes, step + 1);
      operation.internal = as_collective;
      operation.buffer.contiguous = contiguous;
    }
    if (step == (overlap ? 2 * faces : 0)) operation.compute = compute;
    return operation;
  }

  std::optional<Operation> operator()(RankId rank, std::int64_t index) const {
    const auto faces = static_cast<std::uint32_t>(2 * lengths.size());
    const std::uint32_t around = drive == Drive::no_gpu ? 0 : 2;
    const std::int64_t steps = 4 * faces + 2 * around + 1;
    if (index >= steps * iterations) return std::nullopt;
    const auto step = static_cast<std::uint32_t>(index % steps);
    if (step < around) return drive_gpu(step, index < steps, false);
    const bool reduces = step + 1 == steps;
    if (!reduces && step >= around + 4 * faces)
      return drive_gpu(step - around - 4 * faces, false, index / steps + 1 == iterations);
    Operation operation =
        reduces ? take_part_in(Collective::allreduce, rank, Bytes(8)) : exchange(rank, step - around, faces);
    operation.buffer.on_gpu = drive != Drive::no_gpu && !reduces;
    operation.buffer.triggered = drive >= Drive::stream_triggered && !reduces;
    return operation;
  }
};

}  // namespace

std::vector<std::uint32_t> near_cube(std::uint32_t ranks, std::size_t dimensions) {
  return lengths_up_to(ranks, dimensions, ranks);
}

Generated generate_halo(Settings& options, std::size_t dimensions) {
  const std::uint32_t ranks = read_ranks(options);
  const Halo halo{near_cube(ranks, dimensions),
                  options.bytes({"size", "64 KiB", "of each face's message"}),
                  read_compute(options),
                  read_iterations(options, "10"),
                  static_cast<Drive>(options.choice({"gpu", "none", "who drives the exchange"},
                                                    {"none", "host-driven", "stream-triggered", "kernel-triggered"})),
                  options.flag({"contiguous", "true", "false makes the library pack each face"}),
                  options.choice({"exchange", "messages", "the MPI calls"}, {"messages", "neighbourhood"}) == 1,
                  options.flag({"overlap", "false", "compute between the sends and the waits"})};
  return {ranks, halo, {}, halo.drive != Drive::no_gpu};
}

}  // namespace fabrisim
