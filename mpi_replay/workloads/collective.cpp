#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

Generated generate_collective(Settings& options, Collective kind) {
  const std::uint32_t ranks = read_ranks(options);
  const Parameter size{"size", "8", "the buffer of a bcast, reduction or scan; otherwise one rank's block"};
  const Bytes bytes = kind == Collective::barrier ? Bytes() : options.bytes(size);
  const std::uint32_t root = is_rooted(kind) ? options.count({"root", "0", "the root's rank"}, {0, ranks - 1}) : 0;
  const Time compute = read_compute(options);
  const std::uint32_t iterations = read_iterations(options, "1");
  return {ranks, [=](RankId rank, std::int64_t index) -> std::optional<Operation> {
            if (index >= iterations) return std::nullopt;
            Operation operation = take_part_in(kind, rank, bytes, root);
            operation.compute = compute;
            return operation;
          }};
}

}  // namespace fabrisim
