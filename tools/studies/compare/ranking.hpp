#pragma once

#include "tools/api/procurement.hpp"

namespace fabrisim {

/// The mix's time, given that of each workload.
double time_of_mix(const ComparePlan& plan, const std::vector<double>& times_s);

/// From the times of each machine's workloads: works out those of the mix and the costs, and sorts the machines.
void rank_machines(Comparison& comparison);

/// Whether all price their nodes, in one currency.
bool is_ranked_by_cost(const std::vector<Contestant>& machines);

}  // namespace fabrisim
