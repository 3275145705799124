#pragma once

#include "mpi_replay/formats/dumpi/rank_file.hpp"

namespace fabrisim::dumpi {

/// World ranks, in the group's order.
using Group = std::vector<RankId>;

/// The result of an MPI_Group_* constructor. `second` is used by the set operations only.
Group derive_group(const Record& record, const Group& first, const Group& second);

}  // namespace fabrisim::dumpi
