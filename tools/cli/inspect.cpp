#include "mpi_replay/formats/formats.hpp"
#include "tools/cli/command.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report inspect(const Arguments& arguments) { return report_of(*read_trace(arguments.text("TRACE"))); }

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show what a trace holds, and what it lacks",
          "inspect traces/melt",
          {{"TRACE", "", "A trace's anchor file or folder", Option::Kind::required}},
          inspect};
}

}  // namespace fabrisim
