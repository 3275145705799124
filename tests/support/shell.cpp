#include "support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace fabrisim {

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Outcome shell(const Folder& folder, const std::string& command) {
  const std::string programs = std::filesystem::path(FABRISIM_PROGRAM).parent_path();
  const int status = std::system(
      fmt::format("cd '{}' && PATH='{}':$PATH && {{ {}\n}} >.out 2>.err", folder.path(), programs, command).c_str());
  return {WEXITSTATUS(status), read_file(folder.path(".out")), read_file(folder.path(".err"))};
}

}  // namespace fabrisim
