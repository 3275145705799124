#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "sim/error.hpp"

namespace fabrisim {

/// What `fabrisim record` tells the user about a finished recording.
struct Recording {
  std::uint32_t ranks = 0;
  /// With the wall clock, some host ran more ranks than it has cores, which stretches the compute times.
  bool oversubscribed = false;
  /// The same for busy threads.
  bool crowded = false;
};

/// Some rank's journal is missing, or lacks its end.
class CutShort : public InputError {
 public:
  explicit CutShort(std::uint32_t rank)
      : InputError(
            "the recording is cut short, or still running: rank {} did not reach MPI_Finalize, or could not write",
            rank) {}
};

/// The folder in which the ranks write their journals. It exists until the trace is whole.
inline std::filesystem::path journals_in(const std::filesystem::path& folder) { return folder / "unfinished"; }

/// Turns a folder's journals into its trace, and only then deletes them, so it can be tried again after any failure.
/// Returns nothing if another process did it first.
std::optional<Recording> finish_recording(const std::filesystem::path& folder);

}  // namespace fabrisim
