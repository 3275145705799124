#include "mpi_replay/trace/collective_uses.hpp"
#include "mpi_replay/trace/phases.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

void add_counts(Report& report, const std::string& key, std::string_view title,
                const std::map<std::string, std::int64_t>& counts) {
  Json object = Json::object();
  Table table("lr");
  for (const auto& [name, count] : counts) {
    object[name] = count;
    table.row({name, with_commas(count)});
  }
  report.data[key] = object;
  report.text += table.section(title);
}

void add_recorded_time(Report& report, const RecordedTime& recorded) {
  const bool known = recorded.total_s > 0;
  const double share = known ? recorded.in_mpi_s / recorded.total_s : 0;
  report.data["recorded_s"] = known ? Json(recorded.longest) : Json();
  report.data["mpi_share"] = known ? Json(share) : Json();
  if (known)
    report.text += Table("l")
                       .row({fmt::format("{} on the slowest rank; {} of all ranks' time was in MPI",
                                         show(recorded.longest), percent(share))})
                       .section("As recorded");
}

void add_phases(Report& report, const Workload& trace) {
  Json::array_t list;
  Table table("lrrr");
  for (const auto& [name, start, length, iterations] : phases_of(trace)) {
    list.push_back({{"name", name}, {"start_s", start}, {"length_s", length}, {"iterations", iterations}});
    table.row(
        {name, "from " + show(start), "for " + show(length), iterations > 1 ? counted(iterations, "iteration") : ""});
  }
  report.data["phases"] = list;
  report.text += table.section("Phases, for --region");
}

void add_sizes(Report& report, const WorkloadInfo& info) {
  Json::array_t list;
  Table table("rrrl");
  for (const auto& [bound, count] : info.sizes) {
    list.push_back({{"up_to_bytes", bound}, {"messages", count.messages}, {"bytes", count.bytes}});
    table.row({"up to " + show(bound), with_commas(count.messages), show(count.bytes),
               std::string(static_cast<std::size_t>(40 * count.messages / info.p2p.messages), '#')});
  }
  report.data["sizes"] = list;
  report.text += table.section("Point-to-point messages by size");
}

void add_communicators(Report& report, const WorkloadInfo& info) {
  std::map<std::uint32_t, std::int64_t> by_size;
  for (const Communicator& communicator : info.communicators) ++by_size[communicator.size()];
  Json::array_t list;
  Table table("rr");
  for (const auto& [ranks, count] : by_size) {
    list.push_back({{"ranks", ranks}, {"count", count}});
    table.row({"of " + counted(ranks, "rank"), with_commas(count)});
  }
  report.data["communicators"] = list;
  report.text += table.section("Communicators");
}

void add_collective_uses(Report& report, const Workload& trace) {
  Json::array_t list;
  Table table("lrrrr");
  for (const CollectiveUse& use : collective_uses(trace).uses) {
    const CollectiveCall& call = use.call;
    const std::string name = fmt::format("{}{}", call.non_blocking ? "i" : "", name_of(call.kind));
    list.push_back({{"collective", name},
                    {"ranks", call.size},
                    {"communicators", std::ssize(use.calls)},
                    {"least_bytes", use.least},
                    {"bytes", call.bytes},
                    {"calls", use.all_calls()}});
    table.row({name, (use.least == call.bytes ? "" : show(use.least) + " to ") + show(call.bytes),
               counted(use.all_calls(), "call"), "on " + counted(std::ssize(use.calls), "communicator"),
               "of " + counted(call.size, "rank")});
  }
  report.data["collective_sizes"] = list;
  report.text += table.section("Collectives by size");
}

}  // namespace

Report report_of(const Workload& trace) {
  const WorkloadInfo& info = trace.info();
  const std::uint32_t ppn = info.recorded_ranks_per_node;
  Report report{{{"format", info.format},
                 {"ranks", info.ranks},
                 {"recorded_ppn", ppn == 0 ? Json() : Json(ppn)},
                 {"p2p", Json{{"messages", info.p2p.messages}, {"bytes", info.p2p.bytes}}}},
                info.name + "\n\n"};
  report.text +=
      Table("ll")
          .row({"Format", info.format})
          .row({"Ranks", with_commas(info.ranks) + (ppn == 0 ? "" : fmt::format(", up to {} a node", ppn))})
          .row({"Point-to-point", fmt::format("{}, {}", counted(info.p2p.messages, "message"), show(info.p2p.bytes))})
          .text();
  add_recorded_time(report, info.recorded);
  add_phases(report, trace);
  add_sizes(report, info);
  add_communicators(report, info);
  add_counts(report, "collectives", "Collectives, over all ranks", info.collectives);
  add_collective_uses(report, trace);
  add_counts(report, "calls", "MPI calls, over all ranks", info.calls);

  Json incomplete = Json::object();
  Table lost_table("lrl");
  for (const auto& [name, lost] : info.incomplete) {
    incomplete[name] = lost.calls;
    lost_table.row({name, with_commas(lost.calls), lost.reason});
  }
  std::vector<std::string> approximations = info.approximations;
  if (!info.disagreement.empty()) approximations.push_back(info.disagreement);
  report.data["incomplete"] = incomplete;
  report.data["approximations"] = approximations;
  report.text +=
      lost_table.section("Calls whose traffic cannot be replayed") + bullets("Approximations", approximations);
  return report;
}

}  // namespace fabrisim
