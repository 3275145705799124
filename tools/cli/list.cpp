#include "models/fabric/traffic_pattern.hpp"
#include "models/routing/algorithms.hpp"
#include "models/topology/registry.hpp"
#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "protocols/collectives/algorithms.hpp"
#include "tools/cli/command.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

struct Entry {
  std::string name;
  std::string help;
};

template <class Entries>
void add_section(Report& report, const std::string& key, std::string_view title, const Entries& entries) {
  Json::array_t list;
  Table table("ll");
  for (const auto& entry : entries) {
    list.push_back({{"name", entry.name}, {"help", entry.help}});
    table.row({std::string(entry.name), std::string(entry.help)});
  }
  report.data[key] = list;
  report.text += table.section(title);
}

std::vector<Entry> entries_of(const Presets& presets) {
  std::vector<Entry> entries;
  for (const std::string& name : presets.names()) entries.push_back({name, presets.about(name)});
  return entries;
}

std::vector<Entry> routing_entries() {
  std::vector<Entry> entries;
  for (const RoutingAlgorithm& algorithm : routing_algorithms()) {
    const std::string alias = algorithm.alias.empty() ? "" : fmt::format(", `{}`", algorithm.alias);
    entries.push_back(
        {std::string(algorithm.name), fmt::format("{}{}: {}", algorithm.topology, alias, algorithm.help)});
  }
  return entries;
}

std::vector<Entry> collective_entries() {
  std::vector<Entry> entries;
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    entries.push_back(
        {std::string(collective_names[kind]), join(names_of(algorithms_for(static_cast<Collective>(kind))))});
  }
  return entries;
}

Report list(const Arguments& arguments) {
  Report report;
  add_section(report, "presets", "Machines (--on)", entries_of(arguments.catalog().machines));
  add_section(report, "libraries", "MPI libraries (--mpi)", entries_of(arguments.catalog().libraries));
  add_section(report, "workloads", "Generators (NAME:ranks=64,size=1KiB)", generators());
  add_section(report, "formats", "Trace formats", trace_formats());
  add_section(report, "topologies", "Topologies (topology.kind)", topology_kinds());
  add_section(report, "routing", "Routing algorithms (routing.algorithm)", routing_entries());
  add_section(report, "algorithms", "Collective algorithms (mpi.collectives.NAME)", collective_entries());
  add_section(report, "patterns", "Traffic patterns (saturate --pattern)", traffic_patterns());
  report.text.erase(0, 1);
  return report;
}

}  // namespace

Command list_command() { return {"list", "Name the presets, libraries, workloads and algorithms", "list", {}, list}; }

}  // namespace fabrisim
