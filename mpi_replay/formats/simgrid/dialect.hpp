#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "mpi_replay/trace/trace_builder.hpp"

namespace fabrisim::simgrid {

/// Tells which of the format's two versions a trace is in. Before SimGrid 3.20 a message had no tag, so `send 1 250 1`
/// was 250 integers, where it now is one byte. A trace does not name its version, so the first line that fits only one
/// of the two decides.
class Dialect {
 public:
  Dialect(std::span<const std::filesystem::path> files, TraceBuilder& builder) : files_(files), builder_(builder) {}

  /// The first call looks through the files.
  bool has_tags() { return has_tags_ ? *has_tags_ : has_tags_.emplace(find_out()); }

 private:
  bool find_out();
  /// Whether the line shows that there are tags, if it shows anything.
  std::optional<bool> examine(std::span<const std::string_view> words);

  std::span<const std::filesystem::path> files_;
  TraceBuilder& builder_;
  std::optional<bool> has_tags_;
  bool has_old_names_ = false;
  /// The largest of the numbers that could be either a tag or a count.
  double largest_ = 0;
};

}  // namespace fabrisim::simgrid
