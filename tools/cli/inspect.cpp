#include "mpi_replay/formats/formats.hpp"
#include "sim/quantity.hpp"
#include "tools/cli/command.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

void add_counts(Report& report, const std::string& key, std::string_view title,
                const std::map<std::string, std::int64_t>& counts) {
  Object object;
  Table table("lr");
  for (const auto& [name, count] : counts) {
    object.push_back({name, count});
    table.row({name, with_commas(count)});
  }
  report.data.push_back({key, object});
  report.text += table.section(title);
}

Report inspect(const Arguments& arguments) {
  const auto trace = read_trace(arguments.text("TRACE"));
  const WorkloadInfo& info = trace->info();
  const std::uint32_t ppn = info.recorded_ranks_per_node;
  Report report{{{"format", info.format},
                 {"ranks", info.ranks},
                 {"recorded_ppn", ppn == 0 ? Value() : Value(ppn)},
                 {"p2p", Object{{"messages", info.p2p.messages}, {"bytes", info.p2p.bytes}}}},
                info.name + "\n\n"};
  report.text +=
      Table("ll")
          .row({"Format", info.format})
          .row({"Ranks", with_commas(info.ranks) + (ppn == 0 ? "" : fmt::format(", up to {} a node", ppn))})
          .row({"Point-to-point", fmt::format("{}, {}", counted(info.p2p.messages, "message"), show(info.p2p.bytes))})
          .text();
  add_counts(report, "collectives", "Collectives, over all ranks", info.collectives);
  add_counts(report, "calls", "MPI calls, over all ranks", info.calls);

  Object incomplete;
  Table lost_table("lrl");
  for (const auto& [name, lost] : info.incomplete) {
    incomplete.push_back({name, lost.calls});
    lost_table.row({name, with_commas(lost.calls), lost.reason});
  }
  std::vector<std::string> approximations = info.approximations;
  if (!info.disagreement.empty()) approximations.push_back(info.disagreement);
  report.data.push_back({"incomplete", incomplete});
  report.data.push_back({"approximations", approximations});
  report.text +=
      lost_table.section("Calls whose traffic cannot be replayed") + bullets("Approximations", approximations);
  return report;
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
