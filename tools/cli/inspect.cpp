#include "mpi_replay/formats/formats.hpp"
#include "sim/error.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report inspect(const Arguments& arguments) {
  const std::shared_ptr<const Workload> loaded = loaded_workload(arguments, arguments.text("TRACE"));
  if (loaded && loaded->info().is_generated)
    throw InputError("inspect needs a trace, and {} is not one; `explain` shows what it does", loaded->info().name);
  return loaded ? report_of(*loaded) : report_of(*read_trace(arguments.text("TRACE")));
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show what a trace holds, and what it lacks",
          "inspect traces/melt",
          {{"TRACE", "", "A trace's anchor file or folder", Option::Kind::required}},
          inspect};
}

}  // namespace fabrisim
