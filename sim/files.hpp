#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/pinned.hpp"
#include "sim/units.hpp"

namespace fabrisim {

/// Throws InputError if it cannot be read, or is past the limit.
std::string read_bytes(const std::filesystem::path& path, Bytes limit = size_limit);

/// Replaces a file at once, or leaves it as it was, and makes its folder if need be.
void write_whole(const std::filesystem::path& path, std::string_view content);

/// A folder that is removed with its object.
class TemporaryFolder : public Pinned {
 public:
  explicit TemporaryFolder(const std::string& prefix = "fabrisim-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder(TemporaryFolder&&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder() override;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::filesystem::path this_program();

}  // namespace fabrisim
