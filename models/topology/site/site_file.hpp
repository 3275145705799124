#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// Whether a file is a site's own description of its fabric, and not a machine file.
bool is_site_file(const std::string& path);

/// Reads `topology.path` in whichever format it is.
std::unique_ptr<Topology> read_site_file(Settings& settings);

using SiteReader = std::unique_ptr<Topology>(const std::string& path, Settings& settings);
SiteReader read_ibnetdiscover, read_iblinkinfo, read_slurm_topology, read_slurm_yaml, read_slingshot_table,
    read_simgrid_platform;

}  // namespace fabrisim
