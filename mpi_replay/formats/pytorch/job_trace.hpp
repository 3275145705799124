#pragma once

#include "mpi_replay/formats/pytorch/rank_trace.hpp"

namespace fabrisim::pytorch {

/// Joins the ranks' traces, each of which knows its rank, into a workload. A call is simulated only if all its
/// partners' files have it too. Any other keeps its recorded time, and is listed as incomplete.
std::unique_ptr<Workload> join_ranks(const std::string& name, std::string_view format, std::vector<RankTrace> traces);

}  // namespace fabrisim::pytorch
