#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

struct TraceFormat {
  std::string_view name;
  std::string_view help;
  /// Whether a file is the one that a trace of this format is opened by.
  bool (*is_anchor)(const std::filesystem::path&);
  std::unique_ptr<Workload> (*read)(const std::filesystem::path& anchor);
  /// Null if the format has no regions.
  std::unique_ptr<Workload> (*read_region)(const std::filesystem::path& anchor, const std::string& region) = nullptr;
};

std::span<const TraceFormat> trace_formats();

/// Prepares a trace, given its anchor file or the folder that holds it. With a `region`, only what happens within that.
std::unique_ptr<Workload> read_trace(const std::filesystem::path& path, const std::string& region = "");

}  // namespace fabrisim
