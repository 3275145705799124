#include "mpi_replay/job.hpp"

#include "sim/error.hpp"

namespace fabrisim {
namespace {

void choose_ranks_per_node(Job& job, std::uint32_t cores, std::uint32_t recorded, std::uint32_t asked) {
  if (asked > cores) {
    throw InputError("--ppn {} is more than a node's {} cores; lower it, or --set node.cores={}", asked, cores, asked);
  }
  if (asked != 0) {
    job.ranks_per_node = asked;
    job.reason = "from --ppn";
  } else if (recorded != 0 && recorded <= cores) {
    job.ranks_per_node = recorded;
    job.reason = "as recorded";
  } else {
    job.ranks_per_node = cores;
    job.reason = recorded == 0 ? "from node.cores" : fmt::format("from node.cores; {} were recorded", recorded);
  }
}

}  // namespace

Job place_job(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice) {
  Job job;
  choose_ranks_per_node(job, machine.node.cores, workload.recorded_ranks_per_node, choice.ranks_per_node);
  job.nodes = static_cast<std::uint32_t>(divide_up(workload.ranks, job.ranks_per_node));
  const Wiring& wiring = machine.wiring();
  if (job.nodes > wiring.nodes()) {
    throw InputError(
        "{} ranks do not fit {}, which has {} nodes and so holds {} ranks at {} a node ({}); choose a "
        "larger machine, or more ranks a node",
        workload.ranks, machine.name, wiring.nodes(), std::int64_t{wiring.nodes()} * job.ranks_per_node,
        job.ranks_per_node, job.reason);
  }
  std::vector<NodeId> node_of_rank(workload.ranks);
  for (RankId rank = 0; rank < workload.ranks; ++rank) node_of_rank[rank] = rank / job.ranks_per_node;
  job.placement = seat_ranks(wiring, node_of_rank);
  return job;
}

}  // namespace fabrisim
