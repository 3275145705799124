#include "mpi_replay/scenario/job.hpp"

#include <algorithm>

#include "models/machine/reach.hpp"
#include "models/placement/allocation.hpp"
#include "models/placement/rank_files.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

void choose_ranks_per_node(Job& job, const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice) {
  const std::uint32_t cores = machine.node.cores;
  const std::uint32_t asked = choice.ranks_per_node;
  const std::uint32_t recorded = workload.recorded_ranks_per_node;
  const bool on_gpus = (choice.on_gpus || workload.needs_gpus) && machine.gpu.count > 0;
  if (asked > cores) {
    throw InputError("--ppn {} is more than a node's {} cores; lower it, or --set node.cores={}", asked, cores, asked);
  }
  job.ranks_per_node = asked != 0 ? asked : default_ranks_per_node(machine, on_gpus, recorded);
  if (asked != 0) {
    job.reason = "from --ppn";
  } else if (on_gpus) {
    job.reason = machine.gpu.count <= cores ? "one for each GPU" : "from node.cores";
  } else if (recorded != 0 && recorded <= cores) {
    job.reason = "as recorded";
  } else {
    job.reason = recorded == 0 ? "from node.cores" : fmt::format("from node.cores; {} were recorded", recorded);
  }
}

std::vector<NodeId> allocate_nodes(const Machine& machine, const JobChoice& choice, std::uint32_t count,
                                   std::vector<NodeId> free) {
  const Topology& topology = *machine.topology;
  const Random random(choice.seed, for_allocation, free.size());
  if (is_letter_order(topology, choice.placement)) sort_by_letters(topology, choice.placement, free);
  return at_place(fmt::format("allocation '{:.60}'", choice.allocation),
                  [&] { return allocate(topology, choice.allocation, count, std::move(free), random); });
}

bool is_order_of(std::vector<RankId> order, std::uint32_t ranks) {
  std::sort(order.begin(), order.end());
  return order.size() == ranks && order.back() < ranks && std::adjacent_find(order.begin(), order.end()) == order.end();
}

}  // namespace

std::vector<NodeId> free_nodes(const Machine& machine, std::span<const NodeId> taken) {
  std::vector<bool> is_taken(machine.wiring().nodes());
  for (const NodeId node : taken) is_taken[node] = true;
  std::vector<NodeId> free;
  for (NodeId node = 0; node < is_taken.size(); ++node) {
    if (!is_taken[node]) free.push_back(node);
  }
  return free;
}

void require_own_gpus(const Machine& machine, const WorkloadInfo& workload, const Placement& placement) {
  std::vector<std::uint32_t> ranks_by_node(machine.wiring().nodes());
  for (const RankSlot slot : placement) {
    if (++ranks_by_node[slot.node] > machine.gpu.count)
      throw InputError("{}: each rank needs a GPU of its own, and a node of {} has {}; lower --ppn", workload.name,
                       machine.name, machine.gpu.count);
  }
}

std::uint32_t default_ranks_per_node(const Machine& machine, bool on_gpus, std::uint32_t preferred) {
  const std::uint32_t wanted = on_gpus && machine.gpu.count > 0 ? machine.gpu.count : preferred;
  return wanted == 0 ? machine.node.cores : std::min(wanted, machine.node.cores);
}

std::uint32_t nodes_needed(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice) {
  Job job;
  choose_ranks_per_node(job, machine, workload, choice);
  return static_cast<std::uint32_t>(divide_up(workload.ranks, job.ranks_per_node));
}

Job place_job(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice,
              std::span<const NodeId> taken) {
  Job job;
  choose_ranks_per_node(job, machine, workload, choice);
  const std::uint32_t count = nodes_needed(machine, workload, choice);
  const std::vector<NodeId> free = free_nodes(machine, taken);
  if (count > free.size()) {
    throw InputError(
        "{} ranks do not fit {}, which has {} {}nodes and so holds {} ranks at {} a node ({}); choose a "
        "larger machine, or more ranks a node",
        workload.ranks, machine.name, free.size(), taken.empty() ? "" : "free ", free.size() * job.ranks_per_node,
        job.ranks_per_node, job.reason);
  }
  const Topology& topology = *machine.topology;
  const JobSize size{workload.ranks, job.ranks_per_node};
  const bool mapped = is_map_file(topology, choice.placement);
  bool allocated = false;
  const auto allocation = [&](std::uint32_t nodes) {
    if (nodes > free.size()) throw InputError("{} has only {}", machine.name, counted(std::ssize(free), "node"));
    allocated = true;
    return allocate_nodes(machine, choice, nodes, free);
  };
  const RankMap map = mapped ? read_map_file(topology, machine.node, choice.placement, size, allocation)
                             : arrange_ranks(topology, choice.placement, size, allocation(count),
                                             Random(choice.seed, for_placement, 0));
  if (!allocated && lower(choice.allocation) != "first")
    throw InputError("a map file chooses its own nodes; leave out --allocation");
  if (!choice.order.empty() && !is_order_of(choice.order, workload.ranks))
    throw InputError("the order of ranks must name each of the job's {} once", counted(workload.ranks, "rank"));
  job.nodes = map.nodes;
  for (std::size_t slot = 0; slot < choice.order.size(); ++slot) job.nodes[choice.order[slot]] = map.nodes[slot];
  job.placement = assign_slots(machine, job.nodes, choice.nics, choice.order.empty() ? map.places : LocalPlaces());
  std::sort(job.nodes.begin(), job.nodes.end());
  job.nodes.erase(std::unique(job.nodes.begin(), job.nodes.end()), job.nodes.end());
  if (mapped) job.reason = "at most; the nodes are the map file's";
  require_joined(machine, job.nodes);
  return job;
}

Job job_in_slots(const Machine& machine, const WorkloadInfo& workload, const Placement& slots,
                 std::span<const NodeId> taken) {
  const Wiring& wiring = machine.wiring();
  if (slots.size() != workload.ranks)
    throw InputError("the layout has {} for {}", counted(std::ssize(slots), "slot"), counted(workload.ranks, "rank"));
  std::map<NodeId, std::uint32_t> ranks_by_node;
  for (const RankSlot slot : slots) {
    if (slot.nic >= wiring.nics() || wiring.node_of(slot.nic) != slot.node ||
        slot.gpu >= std::max(machine.gpu.count, 1U))
      throw InputError("{} has no node {} with NIC {} and GPU {}", machine.name, slot.node, slot.nic, slot.gpu);
    ++ranks_by_node[slot.node];
  }
  for (const NodeId node : taken) {
    if (ranks_by_node.contains(node)) throw InputError("node {} belongs to another job, or is a file server", node);
  }
  Job job{slots, {}, 0, "at most; each rank's slot is given"};
  for (const auto& [node, ranks] : ranks_by_node) {
    job.nodes.push_back(node);
    job.ranks_per_node = std::max(job.ranks_per_node, ranks);
  }
  require_joined(machine, job.nodes);
  return job;
}

}  // namespace fabrisim
