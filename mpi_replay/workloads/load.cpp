#include "mpi_replay/workloads/load.hpp"

#include <filesystem>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/workloads/generators.hpp"

namespace fabrisim {

std::unique_ptr<Workload> load_workload(const std::string& text, const std::string& region) {
  std::error_code ignored;
  const bool is_trace = std::filesystem::exists(text, ignored) || !region.empty();
  std::unique_ptr<Workload> workload = is_trace ? read_trace(text, region) : generate(text);
  workload->source = {is_trace ? std::filesystem::weakly_canonical(std::filesystem::absolute(text)).string() : text,
                      region};
  return workload;
}

}  // namespace fabrisim
