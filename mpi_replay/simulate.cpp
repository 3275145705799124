#include "mpi_replay/simulate.hpp"

#include "models/network/network.hpp"
#include "models/network/synthetic_traffic.hpp"
#include "mpi_replay/deadlock.hpp"
#include "sim/error.hpp"
#include "sim/quantity.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

void refuse_if_incomplete(const WorkloadInfo& workload) {
  if (workload.incomplete.empty()) return;
  std::string list;
  for (const auto& [name, lost] : workload.incomplete) {
    list += fmt::format("\n  {}, {}: {}", name, counted(lost.calls, "call"), lost.reason);
  }
  throw InputError(
      "{}: the traffic of these calls cannot be replayed, so the result would be wrong:{}\nRecord it "
      "again with a tracer that covers them, or pass --allow-incomplete to keep their recorded times.",
      workload.name, list);
}

void refuse_without_gpus(const Scenario& scenario) {
  if (scenario.workload.info().needs_gpus && scenario.buffers != Buffers::unstated)
    throw InputError("gpu= says where the buffers are; leave out --buffers");
  const auto& neighbours = scenario.surroundings.neighbours;
  const bool needed = scenario.buffers == Buffers::gpu || scenario.workload.info().needs_gpus ||
                      std::any_of(neighbours.begin(), neighbours.end(),
                                  [](const Neighbour& job) { return job.workload->info().needs_gpus; });
  if (needed && scenario.machine.gpu.count == 0) {
    throw InputError("{} has no GPUs for the buffers; choose another machine, or --set gpu.count=4",
                     scenario.machine.name);
  }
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

/// One job's ranks and MPI library.
class RunningJob {
 public:
  struct Stage {
    const Machine& machine;
    Engine& engine;
    Transport& transport;
  };

  RunningJob(Stage stage, const Library& library, const Placement& placement, const Workload& workload,
             Interpreter::Variation variation, Interpreter::AtEnd at_end)
      : workload_(workload.info()),
        cores_(stage.machine, placement, stage.engine, library.asynchronous),
        parts_{stage.machine,
               library,
               placement,
               stage.engine,
               stage.transport,
               cores_,
               statistics_,
               library.thread_multiple || workload_.has_threads ? library.lock_overhead : Time(),
               at_end == Interpreter::AtEnd::repeat},
        messenger_(parts_, workload_.has_wildcards),
        collectives_(parts_, messenger_),
        one_sided_(parts_),
        interpreter_({workload, stage.machine, stage.engine, cores_, messenger_, collectives_, one_sided_}, variation,
                     at_end) {}

  [[nodiscard]] const Interpreter& ranks() const { return interpreter_; }
  [[nodiscard]] const Messenger& messenger() const { return messenger_; }
  [[nodiscard]] const MessageStatistics& statistics() const { return statistics_; }

  void add_approximations(std::vector<std::string>& sentences) const {
    if (collectives_.offload().was_used())
      sentences.emplace_back(
          "Collectives in the switches meet no other traffic, and their bytes are not counted on links.");
    for (const Collective kind : collectives_.not_as_forced()) {
      sentences.push_back(fmt::format(
          "The forced algorithm cannot serve some calls of {}, so the library chose another.", name_of(kind)));
    }
  }

  [[nodiscard]] std::vector<RankLoad> loads() const {
    std::vector<RankLoad> loads(workload_.ranks);
    for (RankId rank = 0; rank < loads.size(); ++rank) loads[rank] = {messenger_.peaks(rank), cores_.busy(rank)};
    return loads;
  }

  [[nodiscard]] bool is_stuck() const {
    const bool in_flight = messenger_.has_messages_in_flight() || one_sided_.has_messages_in_flight() ||
                           collectives_.offload().has_messages_in_flight();
    return interpreter_.ranks_ended() < workload_.ranks && !in_flight && cores_.all_idle();
  }
  Deadlock deadlock() { return diagnose_deadlock(workload_, interpreter_.stuck(), messenger_, collectives_); }

  [[nodiscard]] NeighbourResult as_neighbour() const {
    const auto behind = [](const RankTimes& a, const RankTimes& b) {
      return std::pair(a.passes, b.end) < std::pair(b.passes, a.end);
    };
    const RankTimes& slowest = *std::min_element(interpreter_.times().begin(), interpreter_.times().end(), behind);
    return {slowest.passes, slowest.end / std::max<std::int64_t>(slowest.passes, 1), statistics_.latency};
  }

 private:
  const WorkloadInfo& workload_;
  Cores cores_;
  MessageStatistics statistics_;
  JobParts parts_;
  Messenger messenger_;
  CollectiveRunner collectives_;
  OneSided one_sided_;
  Interpreter interpreter_;
};

OfferedLoad background_load(const Wiring& wiring, const Surroundings& surroundings) {
  std::vector<NicId> nics;
  for (const NodeId node : surroundings.background_nodes) {
    for (std::uint32_t i = 0; i < wiring.nics_of(node); ++i) nics.push_back(wiring.first_nic(node) + i);
  }
  const auto any_other = [nics](NicId from, Random& random) {
    const NicId other = nics[random.below(static_cast<std::uint32_t>(nics.size() - 1))];
    return other == from ? nics.back() : other;
  };
  return {any_other, surroundings.background_load, Time(), time_limit, nics, true};
}

Result run_once(const Scenario& scenario, const Library& library, const Execution& execution) {
  using AtEnd = Interpreter::AtEnd;
  const Machine& machine = scenario.machine;
  const Surroundings& around = scenario.surroundings;
  const auto [engine, transport, fabric] =
      make_network(machine, execution.engine, scenario.seed, {around.any(), around.classes});
  if (fabric == nullptr && (around.background_load > 0 || around.classes))
    throw InputError("--background and traffic classes need --model packet");
  const RunningJob::Stage stage{machine, *engine, *transport};
  RunningJob job(stage, library, scenario.placement, scenario.workload,
                 {scenario.compute_scale, scenario.buffers == Buffers::gpu},
                 around.any() ? AtEnd::stop_the_engine : AtEnd::rest);
  std::vector<std::unique_ptr<RunningJob>> neighbours;
  neighbours.reserve(around.neighbours.size());
  for (const Neighbour& neighbour : around.neighbours) {
    neighbours.push_back(std::make_unique<RunningJob>(stage, scenario.library, neighbour.placement, *neighbour.workload,
                                                      Interpreter::Variation(), AtEnd::repeat));
  }
  std::optional<SyntheticTraffic> background;
  if (around.background_load > 0) {
    background.emplace(machine, *engine, fabric->nics(), background_load(machine.wiring(), around), scenario.seed);
  }
  execution.drive(*engine, [&] { return job.is_stuck(); });
  if (job.is_stuck()) throw job.deadlock();

  Result result{Time(),
                job.ranks().times(),
                job.loads(),
                job.ranks().p2p(),
                job.statistics(),
                transport->counters(),
                summarise(job.messenger().unreceived(), scenario),
                approximations_of(scenario.workload.info())};
  for (const std::string& sentence : left_out_by_model(machine)) result.approximations.push_back(sentence);
  job.add_approximations(result.approximations);
  if (const WorkloadInfo& info = scenario.workload.info();
      machine.gpu.count > 0 && scenario.buffers == Buffers::unstated && info.format != "generator") {
    result.approximations.emplace_back(
        "The trace does not say where its buffers are, and they are taken to be in host memory; see --buffers.");
  }
  for (const RankTimes& rank : result.ranks) result.time = std::max(result.time, rank.end);
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    const WorkloadInfo& info = around.neighbours[i].workload->info();
    if (neighbours[i]->is_stuck())
      throw Deadlock(fmt::format("the neighbour {}: {}", info.name, neighbours[i]->deadlock().what()), Bytes());
    result.neighbours.push_back(neighbours[i]->as_neighbour());
    for (const std::string& sentence : approximations_of(info))
      result.approximations.push_back(fmt::format("Neighbour {}: {}", i + 1, sentence));
  }
  if (background) result.background = {background->accepted(result.time + engine->lookahead()), background->latency()};
  result.digest = digest_of(result);
  return result;
}

/// Finds out by running again whether a larger eager limit hides a deadlock.
std::string eager_advice(const Scenario& scenario, const Execution& execution, Bytes waiting) {
  Library library = scenario.library;
  for (int attempt = 1; !waiting.zero(); ++attempt) {
    const Bytes limit = attempt < 4 ? waiting : size_limit;
    for (PathCosts* path : {&library.remote, &library.local}) path->limits.eager = std::max(path->limits.eager, limit);
    try {
      run_once(scenario, library, execution);
    } catch (const Deadlock& still) {
      waiting = still.largest_waiting();
      continue;
    }
    const Bytes usual = scenario.library.remote.limits.eager;
    const std::string local = scenario.library.local.limits.eager == usual
                                  ? ""
                                  : fmt::format(" --set mpi.local.eager_limit={}", library.local.limits.eager.count());
    return fmt::format(
        "\nA larger eager limit would hide this: the limit is {}, and the program finishes with "
        "--set mpi.eager_limit={}{}.",
        show(std::max(usual, Bytes())), library.remote.limits.eager.count(), local);
  }
  return "";
}

}  // namespace

void Execution::drive(Engine& running, const std::function<bool()>& is_stuck) const {
  while (running.advance(1'000'000) && !(is_stuck && is_stuck())) {
    if (progress) progress(running.now());
  }
}

Result simulate(const Scenario& scenario, const Execution& execution) {
  const WorkloadInfo& workload = scenario.workload.info();
  refuse_without_gpus(scenario);
  if (!scenario.allow_incomplete) {
    refuse_if_incomplete(workload);
    for (const Neighbour& neighbour : scenario.surroundings.neighbours)
      refuse_if_incomplete(neighbour.workload->info());
  }
  try {
    Result result = run_once(scenario, scenario.library, execution);
    if (!workload.disagreement.empty() && !scenario.allow_incomplete) {
      throw InputError("{}: {} Pass --allow-incomplete to go on regardless.", workload.name, workload.disagreement);
    }
    if (execution.observe) execution.observe(scenario, result);
    return result;
  } catch (const Deadlock& deadlock) {
    const Bytes waiting = deadlock.largest_waiting();
    throw Deadlock(deadlock.what() + eager_advice(scenario, execution, waiting), waiting);
  }
}

}  // namespace fabrisim
