#pragma once

#include "mpi_replay/scenario/result.hpp"

namespace fabrisim {

/// The traced ranks' calls and the fabric's timeline, in the Trace Event format. The result must be a detailed one.
std::string to_perfetto(const Result& result, std::uint32_t traced_ranks);

}  // namespace fabrisim
