#include "mpi_replay/scenario/training_library.hpp"

#include "mpi_replay/scenario/system.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/text.hpp"

namespace fabrisim {

bool lacks_its_ccl(const Workload& workload, const MachineConfig& machine) {
  if (as_training(workload) == nullptr && !is_one_of(workload.info().format, "kineto chakra")) return false;
  const auto names_library = [](const Settings::Values& values) { return values.contains("mpi.library"); };
  if (!machine.library_name().empty() || std::ranges::any_of(machine.overrides(), names_library)) return false;
  if (machine.machine_name().empty()) return true;  // a sweep names its machines later
  const std::shared_ptr<const System> system = machine.resolve();
  return !system->library.ccl && system->machine.gpu.count > 0;
}

}  // namespace fabrisim
