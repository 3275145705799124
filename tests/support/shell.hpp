#pragma once

#include "support/fixtures.hpp"

namespace fabrisim {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a shell command in `folder`, with the built `fabrisim` on the path.
Outcome shell(const Folder& folder, const std::string& command);
std::string read_file(const std::string& path);

}  // namespace fabrisim
