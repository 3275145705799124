#include "mpi_replay/workloads/load.hpp"

#include <filesystem>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

std::unique_ptr<Workload> load_workload(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::exists(text, ignored) ? read_trace(text) : generate(text);
}

}  // namespace fabrisim
