#pragma once

#include <map>

#include "tools/report/sheet.hpp"

namespace fabrisim {

inline constexpr std::int64_t stored_format_version = 1;

/// What result.h5 holds; docs/results.md has its layout.
struct Stored {
  std::string command;
  /// Of the program that made it.
  std::string version;
  /// What the command prints with --json.
  Value summary;
  std::map<std::string, std::string> scenario;
  std::vector<Sheet> sheets;
};

/// The bytes of an HDF5 file.
std::string to_hdf5(const Stored& stored);
Stored read_stored(const std::string& path);

}  // namespace fabrisim
