#include "mpi_replay/workloads/generators.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

/// Choices that any rank can repeat, so that both ends of a message agree without state.
class Dice {
 public:
  explicit Dice(Settings& options)
      : seed_(options.count({"seed", "1", "of the peers, sizes and times"}, {0, 1'000'000'000})) {}

  [[nodiscard]] Random at(RankId rank, std::int64_t iteration, std::uint32_t step) const {
    return {hash_of(seed_, iteration), for_workload, pack(rank, step)};
  }

 private:
  std::uint32_t seed_;
};

/// Uniform from none to twice the mean.
Bytes around(Bytes mean, Random random) { return Bytes(std::llround(2 * random.fraction() * mean.real())); }
Time around(Time mean, Random random) { return from_seconds(2 * random.fraction() * to_seconds(mean)); }

/// Ends a passive-target epoch: every transfer completes, and the ranks meet.
Program then_synchronise(Program body, std::int64_t steps) {
  return [body = std::move(body), steps](RankId rank, std::int64_t index) -> std::optional<Operation> {
    if (index == steps) return access_to(all_targets, RmaCall::flush);
    return index == steps + 1 ? take_part_in(Collective::barrier, rank, {}) : body(rank, index);
  };
}

}  // namespace

Generated generate_nwchem(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const Bytes bytes = options.bytes({"size", "64 KiB", "the mean tile"});
  const Time compute = read_compute(options);
  const std::uint32_t tasks = read_iterations(options, "10");
  constexpr std::uint32_t steps = 5;
  const auto step = [=, dice = Dice(options)](RankId rank, std::int64_t task, std::uint32_t index) {
    Random random = dice.at(rank, task, index);
    const RankId owner = random.below(ranks);
    if (index == 0) return access_to(0, RmaCall::atomic, Bytes(8));
    if (index <= 2) return access_to(owner, RmaCall::get, around(bytes, random), index);
    if (index == 3) return access_to(all_targets, RmaCall::flush_local);
    Operation result = access_to(owner, RmaCall::accumulate, around(bytes, random));
    result.compute = around(compute, dice.at(rank, task, steps));
    return result;
  };
  return {ranks, then_synchronise(repeat(tasks, steps, step), std::int64_t{tasks} * steps)};
}

Generated generate_genome(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const Bytes bytes = options.bytes({"size", "64", "of a query, and of its answer"});
  const std::uint32_t queries = options.count({"queries", "16", "that a rank has outstanding"}, {1, 1'000'000});
  const Time compute = read_compute(options);
  const std::uint32_t batches = read_iterations(options, "10");
  const auto step = [=, dice = Dice(options)](RankId rank, std::int64_t batch, std::uint32_t index) {
    if (index == queries) return access_to(all_targets, RmaCall::flush_local);
    Operation query = access_to(dice.at(rank, batch, index).below(ranks), RmaCall::atomic, bytes, index + 1);
    if (index == 0) query.compute = compute;
    return query;
  };
  return {ranks, then_synchronise(repeat(batches, queries + 1, step), std::int64_t{batches} * (queries + 1))};
}

Generated generate_ns3(Settings& options) {
  const std::uint32_t ranks = read_ranks(options);
  const Bytes bytes = options.bytes({"size", "1 KiB", "the mean message"});
  const std::uint32_t chances =
      2 * options.count({"messages", "4", "that a rank sends in a round, on average"}, {1, 100'000});
  const Time compute = read_compute(options);
  const auto step = [=, dice = Dice(options)](RankId rank, std::int64_t round, std::uint32_t index) {
    if (index == 4 * chances) return take_part_in(Collective::allreduce, rank, Bytes(8));
    if (index >= 2 * chances) return wait_for(index - 2 * chances + 1);
    const std::uint32_t chance = index % chances;
    const std::uint32_t shift = 1 + dice.at(ranks, round, chance).below(std::max(ranks - 1, 1U));
    const bool sends = index >= chances;
    const RankId source = sends ? rank : (rank + ranks - shift) % ranks;
    Random random = dice.at(source, round, chance);
    Operation operation;
    if (const auto tag = static_cast<std::int32_t>(chance); random.below(2) == 0) {
      operation = sends ? send_to((rank + shift) % ranks, tag, around(bytes, random), index + 1)
                        : receive_from(source, tag, index + 1);
    }
    if (index == chances) operation.compute = around(compute, dice.at(rank, round, chances));
    return operation;
  };
  return {ranks, repeat(read_iterations(options, "10"), 4 * chances + 1, step)};
}

}  // namespace fabrisim
