#pragma once

#include "mpi_replay/formats/recording/finish.hpp"

namespace fabrisim::recorder {

/// Turns the ranks' journals into the OTF2 archive `folder`/traces.otf2. Throws InputError for what they hold, and
/// std::runtime_error with the cause if a write fails.
Recording write_archive(const std::filesystem::path& journals, const std::filesystem::path& folder);

}  // namespace fabrisim::recorder
