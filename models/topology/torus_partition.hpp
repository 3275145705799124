#pragma once

#include "models/topology/torus.hpp"

namespace fabrisim {

/// Some machines wire a smaller torus for each job. Reads `topology.partitions` and `topology.partition`, and returns
/// the dimensions of the chosen one, or `whole`.
std::vector<Torus::Dimension> read_partition(Settings& settings, const std::vector<Torus::Dimension>& whole);

/// The `topology.partition` that a job of so many nodes would get; empty if the machine is to stay as it is.
std::string partition_for_job(const Settings& settings, std::uint32_t nodes);

}  // namespace fabrisim
