#pragma once

#include <map>

#include "tools/report/report.hpp"

namespace fabrisim {

inline constexpr std::int64_t stored_format_version = 2;

/// What result.h5 holds; docs/results.md has its layout.
struct Stored {
  std::string command;
  /// Of the program that made it.
  std::string version;
  /// What the command prints with --json.
  Json summary;
  std::map<std::string, std::string> scenario;
  std::vector<Sheet> sheets;
};

inline bool is_run(const Stored& result) { return result.command == "run" || result.command == "rerun"; }
inline bool same_command(const Stored& a, const Stored& b) {
  return a.command == b.command || (is_run(a) && is_run(b));
}

/// A study's tables are stored as groups too, so that h5py users need not parse its summary.
Stored stored_from(const std::string& command, const Report& report);

/// The bytes of an HDF5 file.
std::string to_hdf5(const Stored& stored);
Stored read_stored(const std::string& path);

}  // namespace fabrisim
