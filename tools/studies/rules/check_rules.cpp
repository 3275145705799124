#include "mpi_replay/trace/mpi_function.hpp"
#include "tools/studies/bench/collective_time.hpp"
#include "tools/studies/rules/rules.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

void check_tolerance(double tolerance) {
  if (tolerance < 0) throw InputError("--tolerance cannot be negative");
}

/// `system` becomes the machine that the job ran on.
Timings time_the_model(const Scenario& scenario, std::uint32_t nodes, const std::vector<Bytes>& sizes,
                       const Execution& execution, std::shared_ptr<const System>& system) {
  using enum Collective;
  Curves curves;
  for (const Collective kind :
       {barrier, bcast, reduce, allreduce, scan, exscan, gather, scatter, allgather, alltoall}) {
    for (const Bytes bytes : kind == barrier ? std::vector{Bytes()} : sizes) {
      PlacedScenario placed = place_collective(scenario, {.kind = kind, .bytes = bytes, .times_barrier = true}, nodes);
      system = placed.system;
      curves[mpi_name(name_of(kind)).substr(4)][bytes] = time_collective(std::move(placed), bytes, execution).mean;
    }
  }
  return {{{nodes, std::int64_t{nodes} * scenario.layout.ranks_per_node, "MPI_COMM_WORLD"}, curves}};
}

}  // namespace

RuleCheck check_rules(const std::string& file, const std::string& older, double tolerance, const Execution& execution) {
  check_tolerance(tolerance);
  const Timings before = older.empty() ? Timings() : read_mpibench(older, execution.warn);
  const Timings timings = read_mpibench(file, execution.warn);
  RuleCheck check{{}, file, check_timings(timings)};
  if (older.empty()) return check;
  Verdict changes = compare_timings(before, timings, tolerance);
  if (changes.comparisons == 0) throw InputError("the two files share no operation at the same size, nodes and ranks");
  check.differences = std::move(changes.violations);
  return check;
}

RuleCheck check_rules(const Scenario& scenario, std::uint32_t nodes, const std::vector<Bytes>& sizes, double tolerance,
                      const Execution& execution) {
  check_tolerance(tolerance);
  if (!scenario.layout.placement.empty() || !scenario.layout.slots.empty())
    throw InputError("the rules are checked with block and with cyclic placement; leave the scenario's out");
  const std::shared_ptr<const System> system = scenario.machine.resolve();
  if (system->library.ccl)
    throw InputError("mpiBench's rules are for MPI, and the library is {}; name an MPI library with --mpi",
                     system->library.name);
  const std::shared_ptr<const Machine> machine = scenario.machine.hardware();
  Scenario in_blocks = scenario;
  if (in_blocks.layout.ranks_per_node == 0)
    in_blocks.layout.ranks_per_node = default_ranks_per_node(*machine, scenario.buffers == Buffers::gpu, 4);
  in_blocks.layout.placement = "block";
  Scenario cyclic = in_blocks;
  cyclic.layout.placement = "cyclic";

  RuleCheck check{begin_study(in_blocks, execution)};
  const RunLog log(execution);
  const Timings timings = time_the_model(in_blocks, nodes, sizes, log.execution(), check.system);
  check.rules = check_timings(timings);
  check.differences =
      compare_timings(timings, time_the_model(cyclic, nodes, sizes, log.execution(), check.system), tolerance)
          .violations;
  log.finish(check);
  return check;
}

}  // namespace fabrisim
