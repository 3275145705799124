#include "sim/io/files.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/compare.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/describe/describe.hpp"
#include "tools/studies/design/designs.hpp"

namespace fabrisim {
namespace {

/// Neighbours, everyone with everyone, and latency: each on a quarter of the machine, within what runs quickly.
std::vector<std::string> usual_mix(std::uint32_t nodes) {
  const std::uint32_t ranks = std::clamp(nodes / 4, 2U, 128U);
  return {fmt::format("halo3d:ranks={},size=64KiB,iterations=2", ranks),
          fmt::format("alltoall:ranks={},size=4KiB", ranks),
          fmt::format("allreduce:ranks={},size=8,iterations=4", ranks)};
}

/// With its currency. The file is a temporary one, so an error names the design in its place.
std::pair<double, std::string> cost_of(const std::filesystem::path& file, const Catalog& catalog) {
  try {
    const System system = load_system({file}, catalog);
    return {inventory_of(system).cost.value_or(0), system.machine.prices.currency};
  } catch (const InputError& error) {
    std::string_view cause = error.what();
    if (cause.starts_with(file.string())) cause.remove_prefix(cause.find(": ", file.string().size()) + 2);
    throw InputError("--set does not suit the design {}, whose nodes have one NIC: {}", file.stem().string(), cause);
  }
}

Report design(const Arguments& arguments) {
  const std::uint32_t nodes = arguments.count("--nodes", 2);
  const std::uint32_t radix = arguments.count("--radix", 4);
  if (nodes > 1'000'000 || radix > 1024) throw InputError("--nodes and --radix have limits of 1,000,000 and 1,024");
  const double budget = arguments.has("--budget") ? arguments.value("--budget", parse_number) : HUGE_VAL;
  const Catalog& catalog = arguments.catalog();
  const std::filesystem::path prices = arguments.value("--prices", [&](std::string_view name) {
    return Presets(catalog.folder / "prices", "price model").find(std::string(name));
  });
  std::vector<std::string> assignments = arguments.all("--set");
  if (arguments.has("--mpi"))
    assignments.push_back("mpi.library=" + catalog.libraries.find(arguments.text("--mpi")).string());
  if (arguments.has("--mpi") && !std::filesystem::exists(arguments.text("--mpi")))
    assignments.back() = "mpi.library=" + arguments.text("--mpi");

  const TemporaryFolder folder;
  std::vector<std::string> machines;
  std::map<std::string, std::string> files;
  Json::array_t too_dear;
  Json::array_t rejected;
  Table reasons("ll");
  const auto reject = [&](const std::string& name, std::optional<double> cost, const std::string& why) {
    rejected.push_back({{"machine", name}, {"cost", cost}, {"why", why}});
    reasons.row({name, why});
  };
  double cheapest = HUGE_VAL;
  std::string currency;
  for (const Design& proposal : proposed_designs(nodes, radix)) {
    if (!proposal.obstacle.empty()) {
      reject(proposal.name, std::nullopt, proposal.obstacle);
      continue;
    }
    const std::string text = machine_file_of(proposal, prices, assignments);
    const std::string path = folder.path() / (proposal.name + ".yaml");
    write_whole(path, text);
    double cost = 0;
    std::tie(cost, currency) = cost_of(path, catalog);
    cheapest = std::min(cheapest, cost);
    if (cost > budget) {
      too_dear.push_back({{"machine", proposal.name}, {"cost", cost}});
      reject(proposal.name, cost,
             fmt::format("it costs {}, which is {} over the budget", show_money(cost, currency),
                         show_money(cost - budget, currency)));
      continue;
    }
    machines.push_back(path);
    files[proposal.name] = text;
  }
  if (machines.empty())
    throw InputError("--budget: no design fits it; the cheapest costs {}", show_money(cheapest, currency));

  Arguments mix = arguments;
  for (const char* const in_files : {"--set", "--mpi"}) mix.set(in_files, {});
  if (!mix.has("WORKLOAD")) {
    mix.set("WORKLOAD", usual_mix(nodes));
    if (!mix.has("--ppn")) mix.set("--ppn", {"1"});
  }
  Report report = compare_on(mix, machines, false);
  Json texts = Json::object();
  for (const auto& [name, text] : files) {
    texts[name] = text;
    if (arguments.has("--out")) report.files[std::filesystem::path(arguments.text("--out")) / (name + ".yaml")] = text;
  }
  std::vector<std::string> frontier;
  for (const Json& row : json_list(report.data, "rows")) {
    if (json_flag(row, "on_frontier")) frontier.push_back(json_text(row, "machine"));
  }
  report.data.update({{"frontier", frontier},
                      {"budget", arguments.has("--budget") ? Json(budget) : Json()},
                      {"over_budget", too_dear},
                      {"rejected", rejected},
                      {"files", texts}});
  report.text +=
      fmt::format("  No other design is both cheaper and quicker than: {}.\n", join(frontier)) +
      reasons.section(arguments.has("--budget") ? "Rejected, with a budget of " + show_money(budget, currency)
                                                : "Rejected") +
      (arguments.has("--out") ? "\nThe machine files are beside the result.\n"
                              : "\n--out DIR writes the machine files.\n");
  return report;
}

}  // namespace

Command design_command() {
  using enum Option::Kind;
  return {
      "design",
      "Propose fabrics of a size, and compare their cost and time",
      "design --nodes 256 --radix 16 --out designs",
      with_compare_options({{"--nodes", "N", "Nodes, with one NIC each", required},
                            {"--radix", "R", "Ports on a switch", required},
                            {"--budget", "B", "The most that the network may cost, in the currency of the prices"},
                            {"--prices", "MODEL", "slim-fly, mudigonda, or a file like theirs", optional, "slim-fly"}},
                           "2"),
      design,
      Keeps::result};
}

}  // namespace fabrisim
