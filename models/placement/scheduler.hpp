#pragma once

#include "models/placement/job_log.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

struct Submission {
  /// That the job under study asks for; 0 if it has its nodes already.
  std::uint32_t nodes = 0;
  /// Which of the log's jobs it comes after, from 0 for the first to 1 for the last.
  double place = 0.5;
  /// Those that no job gets.
  std::span<const NodeId> reserved{};
  /// For a log that counts processors, and does not give its machine's size.
  std::uint32_t cores = 1;
};

/// The machine when the job under study starts.
struct Moment {
  std::vector<NodeId> own;
  /// The nodes of each job that is running.
  std::vector<std::vector<NodeId>> others;
  /// Of the jobs that came before it, those that are larger than the machine.
  std::int64_t too_large = 0;
};

/// Replays a log up to the submission, first come first served, and then fills the gaps from the queue. A job gets its
/// logged nodes if this machine has them free. Otherwise it gets what Slurm's topology/tree would choose: the fullest
/// switch or group that holds it, and as few switches there as can be.
Moment schedule_moment(const Topology& topology, const JobLog& log, const Submission& submission);

}  // namespace fabrisim
