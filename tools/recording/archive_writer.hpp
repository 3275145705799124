#pragma once

#include <cstdint>
#include <filesystem>

namespace fabrisim {

struct Recording {
  std::uint32_t ranks = 0;
  /// Some host ran more ranks than it has cores, and was timed by the wall clock.
  bool oversubscribed = false;
};

/// Turns the ranks' journals into the OTF2 archive `folder`/traces.otf2. Throws InputError if one is missing or cut
/// short.
Recording write_archive(const std::filesystem::path& journals, const std::filesystem::path& folder, bool by_wall_clock);

}  // namespace fabrisim
