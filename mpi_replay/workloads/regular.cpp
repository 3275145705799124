#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

Generated generate_fft(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const Parameter row{"row", "", "ranks in a row; by default the grid is as square as can be"};
  const std::uint32_t width = options.has(row) ? options.count(row, {1, ranks}) : near_cube(ranks, 2).back();
  if (ranks % width != 0) options.refuse(row.key, "must divide the ranks");
  const std::uint32_t height = ranks / width;
  std::vector<std::vector<RankId>> lines(height + width);
  for (RankId rank = 0; rank < ranks; ++rank) {
    lines[rank / width].push_back(rank);
    lines[height + rank % width].push_back(rank);
  }
  std::vector<Communicator> communicators;
  communicators.reserve(lines.size());
  for (std::vector<RankId>& members : lines) communicators.push_back(Communicator::of(std::move(members)));
  const Bytes bytes = options.bytes({"size", "16 KiB", "of the block for each peer"});
  const Time compute = read_compute(options);
  const auto step = [=](RankId rank, std::int64_t /*iteration*/, std::uint32_t along) {
    Operation transpose = take_part_in(Collective::alltoall, along == 0 ? rank % width : rank / width, bytes);
    transpose.communicator = 1 + (along == 0 ? rank / width : height + rank % width);
    transpose.compute = compute / 2;
    return transpose;
  };
  return {ranks, repeat(read_iterations(options, "10"), 2, step), std::move(communicators)};
}

Generated generate_lbann(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const std::uint32_t layers = options.count({"layers", "8", "each has an allreduce"}, {1, 100'000});
  const Bytes bytes = options.bytes({"size", "1 MiB", "of one layer's gradients"});
  const bool overlap = options.flag({"overlap", "true", "false makes each allreduce blocking"});
  const Time compute = read_compute(options);
  const auto step = [=](RankId rank, std::int64_t /*iteration*/, std::uint32_t layer) {
    if (layer >= layers) return wait_for(layer - layers + 1);
    Operation allreduce = take_part_in(Collective::allreduce, rank, bytes);
    allreduce.element_bytes = 4;
    allreduce.request = overlap ? layer + 1 : blocking;
    allreduce.compute = compute / layers;
    return allreduce;
  };
  return {ranks, repeat(read_iterations(options, "2"), 2 * layers, step)};
}

Generated generate_wavefront(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const std::uint32_t width = near_cube(ranks, 2).back();
  const std::uint32_t blocks =
      options.count({"blocks", "8", "that a sweep passes on one after another"}, {1, 1'000'000});
  const Bytes bytes = options.bytes({"size", "4 KiB", "of a block's edge"});
  const Time compute = read_compute(options);
  constexpr std::uint32_t corners = 4;
  const auto step = [=](RankId rank, std::int64_t /*iteration*/, std::uint32_t index) {
    const std::uint32_t corner = index / (4 * blocks);
    const bool sends = index % 4 >= 2;
    const bool along_row = index % 2 == 0;
    const bool forwards = ((along_row ? corner % 2 : corner / 2) == 0) == sends;
    const std::uint32_t at = along_row ? rank % width : rank / width;
    const std::uint32_t stride = along_row ? 1 : width;
    Operation operation;
    if (forwards ? at + 1 < (along_row ? width : ranks / width) : at > 0) {
      const RankId peer = forwards ? rank + stride : rank - stride;
      operation = sends ? send_to(peer, 0, bytes) : receive_from(peer, 0);
    }
    if (index % 4 == 2) operation.compute = compute / (std::int64_t{corners} * blocks);
    return operation;
  };
  return {ranks, repeat(read_iterations(options, "2"), corners * 4 * blocks, step)};
}

}  // namespace fabrisim
