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

struct Halo {
  std::vector<std::uint32_t> lengths;
  Bytes bytes;
  Time compute;
  std::int64_t iterations;

  /// Faces go plus then minus, from the fastest axis on.
  [[nodiscard]] RankId neighbour(RankId rank, std::uint32_t face) const {
    std::uint32_t stride = 1;
    std::size_t axis = lengths.size() - 1;
    for (std::uint32_t faster = face / 2; faster > 0; --faster) stride *= lengths[axis--];
    const std::uint32_t at = rank / stride % lengths[axis];
    const std::uint32_t next = (at + (face % 2 == 0 ? 1 : lengths[axis] - 1)) % lengths[axis];
    return rank - at * stride + next * stride;
  }

  std::optional<Operation> operator()(RankId rank, std::int64_t index) const {
    const auto faces = static_cast<std::uint32_t>(2 * lengths.size());
    const std::int64_t steps = 4 * faces + 1;
    if (index >= steps * iterations) return std::nullopt;
    const auto step = static_cast<std::uint32_t>(index % steps);
    if (step == 4 * faces) return take_part_in(Collective::allreduce, rank, Bytes(8));
    if (step >= 2 * faces) return wait_for(step - 2 * faces + 1);
    const std::uint32_t face = step % faces;
    if (step >= faces) return send_to(neighbour(rank, face), static_cast<std::int32_t>(face), bytes, step + 1);
    Operation receive = receive_from(neighbour(rank, face), static_cast<std::int32_t>(face ^ 1U), step + 1);
    if (step == 0) receive.compute = compute;
    return receive;
  }
};

}  // namespace

std::vector<std::uint32_t> near_cube(std::uint32_t ranks, std::size_t dimensions) {
  return lengths_up_to(ranks, dimensions, ranks);
}

Generated generate_halo(Settings& options, std::size_t dimensions) {
  const std::uint32_t ranks = read_ranks(options);
  return {ranks, Halo{near_cube(ranks, dimensions), options.bytes({"size", "64 KiB", "of each face's message"}),
                      read_compute(options), read_iterations(options, "10")}};
}

}  // namespace fabrisim
