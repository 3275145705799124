#include "mpi_replay/scenario/fidelity.hpp"

#include <set>

#include "models/transport/network.hpp"
#include "mpi_replay/replay/deadlock.hpp"
#include "mpi_replay/scenario/background.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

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
      "again, with all ranks and a tracer that covers them, or pass --allow-incomplete to keep their recorded times.",
      workload.name, list);
}

void refuse_without_gpus(const PlacedScenario& placed) {
  if (placed.workload().info().needs_gpus && placed.scenario.buffers != Buffers::unstated && !placed.library().ccl)
    throw InputError("the workload says where its buffers are; leave out --buffers");
  const auto& neighbours = placed.others.neighbours;
  const bool needed = placed.scenario.buffers == Buffers::gpu || placed.workload().info().needs_gpus ||
                      std::any_of(neighbours.begin(), neighbours.end(),
                                  [](const PlacedNeighbour& job) { return job.workload->info().needs_gpus; });
  if (needed && placed.machine().gpu.count == 0) {
    throw InputError("{} has no GPUs for the buffers; choose another machine, or --set gpu.count=4",
                     placed.machine().name);
  }
  if (placed.library().ccl) require_own_gpus(placed.machine(), placed.workload().info(), placed.placement());
}

std::vector<std::string> lacking_in(const WorkloadInfo& workload) {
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

/// Whether the ranks that shared a host, and only those, share a node.
bool keeps_recorded_nodes(const WorkloadInfo& workload, const Placement& placement) {
  if (workload.recorded_hosts.size() != placement.size()) return false;
  std::map<std::string_view, NodeId> node_of_host;
  std::set<NodeId> nodes;
  for (RankId rank = 0; rank < placement.size(); ++rank) {
    const NodeId node = placement[rank].node;
    if (node_of_host.try_emplace(workload.recorded_hosts[rank], node).first->second != node) return false;
    nodes.insert(node);
  }
  return nodes.size() == node_of_host.size();
}

}  // namespace

void require_replayable(const PlacedScenario& placed) {
  refuse_without_gpus(placed);
  if (placed.uses_storage() && placed.system->storage.nodes == 0)
    throw InputError("{} has no storage nodes to write to; set storage.nodes and storage.bandwidth",
                     placed.machine().name);
  if (!has_packets(placed.machine().model) && (placed.others.background_load > 0 || placed.others.classes))
    throw InputError("--background and traffic classes need --model packet or hybrid");
  if (!placed.scenario.allow_incomplete) {
    refuse_if_incomplete(placed.workload().info());
    for (const PlacedNeighbour& neighbour : placed.others.neighbours) refuse_if_incomplete(neighbour.workload->info());
  }
}

std::vector<std::string> approximations_of(const PlacedScenario& placed, const JobOutcome& job,
                                           const Shortcuts& shortcuts) {
  std::vector<std::string> sentences = lacking_in(placed.workload().info());
  for (const std::string& sentence : left_out_by_model(placed.machine())) sentences.push_back(sentence);
  sentences.insert(sentences.end(), job.approximations.begin(), job.approximations.end());
  sentences.insert(sentences.end(), placed.others.remarks.begin(), placed.others.remarks.end());
  if (background_is_local(placed))
    sentences.emplace_back(
        "Only the background traffic to and from the jobs' groups is simulated, so other links show too little of it; "
        "--model packet has it all.");
  if (!shortcuts.blur.zero())
    sentences.emplace_back(
        "The job spends little of its time in the network, so packets moved in long trains. One message's latency may "
        "be off by a few trains' time; --model packet has it exactly.");
  if (shortcuts.has_trains_in_queues)
    sentences.emplace_back(
        "The job waits in the fabric for over a tenth of its time, and is so large that packets moved in trains even "
        "there. The time is then typically about 2% off that of --model packet, and may be over 5% off.");
  if (job.used_switches && !has_packets(placed.machine().model))
    sentences.emplace_back(
        "Collectives in the switches wait only for each other, at a NIC, and their bytes are not counted on links.");
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    if (!job.not_as_forced[kind]) continue;
    sentences.push_back(fmt::format("The forced algorithm cannot serve some calls of {}, so the library chose another.",
                                    collective_names[kind]));
  }
  if (placed.machine().gpu.count > 0 && placed.scenario.buffers == Buffers::unstated &&
      !placed.workload().info().is_generated) {
    sentences.emplace_back(
        "The trace does not say where its buffers are, and they are taken to be in host memory; see --buffers.");
  }
  for (const char* const call : {"MPI_Comm_split_type", "MPI_Win_allocate_shared"}) {
    if (!placed.workload().info().calls.contains(call) ||
        keeps_recorded_nodes(placed.workload().info(), placed.placement()))
      continue;
    sentences.push_back(
        fmt::format("{} groups the ranks by their recorded hosts. Placed as here, the real program would group them "
                    "otherwise, and send other messages.",
                    call));
    break;
  }
  const std::vector<PlacedNeighbour>& neighbours = placed.others.neighbours;
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    for (const std::string& sentence : lacking_in(neighbours[i].workload->info()))
      sentences.push_back(fmt::format("Neighbour {}: {}", i + 1, sentence));
  }
  return sentences;
}

std::vector<std::string> warnings_of(const Result& result) {
  const PlacedScenario& placed = *result.placed;
  std::vector<std::string> warnings;
  if (placed.others.classes && !placed.others.any())
    warnings.emplace_back("traffic classes have no effect without --with, --jobs or --background");
  if (const auto& [count, examples] = result.unreceived; count.messages > 0)
    warnings.push_back(fmt::format("{} {} never received, such as {}", counted(count.messages, "message"),
                                   count.messages == 1 ? "was" : "were", examples.front()));
  return warnings;
}

Unreceived summarise_unreceived(std::vector<Unfinished> messages, const PlacedScenario& placed) {
  sort_by_key(messages);
  Unreceived unreceived;
  for (const Unfinished& message : messages) {
    if (is_collective_context(message.key.context_id) && !placed.scenario.allow_incomplete) {
      throw InputError(
          "{}: ranks {} and {} disagree on a collective's kind, root or sizes, so the result would be "
          "wrong; pass --allow-incomplete to go on regardless",
          placed.workload().info().name, message.key.source, message.key.receiver);
    }
    ++unreceived.count.messages;
    unreceived.count.bytes += message.bytes;
    if (unreceived.examples.size() < 5) unreceived.examples.push_back(describe_message(message));
  }
  return unreceived;
}

}  // namespace fabrisim
