#include "mpi_replay/simulate.hpp"

#include "models/network/packet_transport.hpp"
#include "mpi_replay/deadlock.hpp"
#include "sim/error.hpp"
#include "sim/quantity.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

void refuse_incomplete(const WorkloadInfo& workload) {
  std::string list;
  for (const auto& [name, lost] : workload.incomplete) {
    list += fmt::format("\n  {}, {}: {}", name, counted(lost.calls, "call"), lost.reason);
  }
  throw InputError(
      "{}: the traffic of these calls cannot be replayed, so the result would be wrong:{}\nRecord it "
      "again with a tracer that covers them, or pass --allow-incomplete to keep their recorded times.",
      workload.name, list);
}

std::vector<std::string> approximations_of(const WorkloadInfo& workload) {
  std::vector<std::string> sentences = workload.approximations;
  for (const auto& [name, lost] : workload.incomplete) {
    sentences.push_back(fmt::format("{} ({}) is replayed with no traffic, as its recorded time: {}.", name,
                                    counted(lost.calls, "call"), lost.reason));
  }
  if (workload.lacks_receives)
    sentences.emplace_back("Some receives are missing, so all the program's sends are eager.");
  if (!workload.disagreement.empty()) sentences.push_back(workload.disagreement);
  return sentences;
}

Unreceived summarise(std::vector<Unfinished> messages, const Scenario& scenario) {
  sort_by_key(messages);
  Unreceived unreceived;
  for (const Unfinished& message : messages) {
    if (is_collective_context(message.key.context) && !scenario.allow_incomplete) {
      throw InputError(
          "{}: ranks {} and {} disagree on a collective's kind, root or sizes, so the result would be "
          "wrong; pass --allow-incomplete to go on regardless",
          scenario.workload.info().name, message.key.source, message.key.receiver);
    }
    ++unreceived.count.messages;
    unreceived.count.bytes += message.bytes;
    if (unreceived.examples.size() < 5) unreceived.examples.push_back(describe_message(message));
  }
  return unreceived;
}

std::uint64_t digest_of(const Result& result) {
  std::uint64_t digest = result.messages.digest;
  for (const RankTimes& rank : result.ranks) digest = hash_of(digest, rank.end.count());
  for (const Bytes bytes : result.network.link_bytes) digest = hash_of(digest, bytes.count());
  return digest;
}

Result run_once(const Scenario& scenario, const Library& library, const Execution& execution) {
  const Machine& machine = scenario.machine;
  const WorkloadInfo& workload = scenario.workload.info();
  const std::unique_ptr<Engine> engine = execution.engine(machine.engine_shape());
  PacketTransport transport(machine, *engine, scenario.seed);
  Cores cores(machine, scenario.placement, *engine);
  Messenger messenger({machine, library, scenario.placement, *engine, cores, transport}, workload.has_wildcards);
  CollectiveRunner collectives(library.collectives, messenger, cores);
  Interpreter interpreter({scenario.workload, *engine, cores, messenger, collectives},
                          {machine.node.flops, scenario.compute_scale});
  execution.drive(*engine);
  if (interpreter.ranks_ended() < workload.ranks) {
    throw diagnose_deadlock(workload, interpreter.stuck(), messenger, collectives);
  }
  Result result{Time(),
                interpreter.times(),
                interpreter.p2p(),
                messenger.statistics(),
                transport.counters(),
                summarise(messenger.unreceived(), scenario),
                approximations_of(workload)};
  for (const RankTimes& rank : result.ranks) result.time = std::max(result.time, rank.end);
  result.digest = digest_of(result);
  return result;
}

/// Finds out by running again whether a larger eager limit hides a deadlock.
std::string eager_advice(const Scenario& scenario, const Execution& execution, Bytes waiting) {
  Library library = scenario.library;
  for (int attempt = 1; !waiting.zero(); ++attempt) {
    library.eager_limit = attempt < 4 ? waiting : size_limit;
    try {
      run_once(scenario, library, execution);
    } catch (const Deadlock& still) {
      waiting = still.largest_waiting();
      continue;
    }
    return fmt::format(
        "\nA larger eager limit would hide this: the limit is {}, and the program finishes with "
        "--set mpi.eager_limit={}. It relies on buffering that MPI does not promise.",
        show(scenario.library.eager_limit), library.eager_limit.count());
  }
  return "";
}

}  // namespace

void Execution::drive(Engine& running) const {
  while (running.advance(1'000'000)) {
    if (progress) progress(running.now());
  }
}

Result simulate(const Scenario& scenario, const Execution& execution) {
  const WorkloadInfo& workload = scenario.workload.info();
  if (!workload.incomplete.empty() && !scenario.allow_incomplete) refuse_incomplete(workload);
  try {
    Result result = run_once(scenario, scenario.library, execution);
    if (!workload.disagreement.empty() && !scenario.allow_incomplete) {
      throw InputError("{}: {} Pass --allow-incomplete to go on regardless.", workload.name, workload.disagreement);
    }
    return result;
  } catch (const Deadlock& deadlock) {
    const Bytes waiting = deadlock.largest_waiting();
    throw Deadlock(deadlock.what() + eager_advice(scenario, execution, waiting), waiting);
  }
}

}  // namespace fabrisim
