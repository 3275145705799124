#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fabrisim {

class ProcessGroup;

/// Where the commands run.
struct Host {
  /// The folder of presets; by default the one installed beside this program.
  std::filesystem::path data{};
  /// Of these processes, only the first writes files.
  ProcessGroup* peers = nullptr;
};

struct Ending {
  int status = 0;
  std::string out{};
  std::string error{};
};

/// All that the program `fabrisim` does, given the words after its name.
Ending run_command_line(std::vector<std::string> words, const Host& host = {});

/// Returns the exit status.
int print(const Ending& ending);

}  // namespace fabrisim
