#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "sim/text.hpp"
#include "tools/studies/compare/compare.hpp"
#include "tools/studies/describe/describe.hpp"
#include "tools/studies/design/designs.hpp"

namespace fabrisim {
namespace {

/// What goes into each design's file.
std::vector<Settings::Values> overrides_of(const MachineConfig& common) {
  const std::string& library = common.library_name();
  if (library.empty()) return common.overrides();
  const std::filesystem::path found = Catalog(common.data()).libraries.find(library);
  return MachineConfig(common)
      .set("mpi.library", std::filesystem::exists(library) ? found.string() : library)
      .overrides();
}

/// With its currency. The file is a temporary one, so an error names the design in its place.
std::pair<double, std::string> cost_of(const std::filesystem::path& file, const std::filesystem::path& data) {
  try {
    const std::shared_ptr<const System> system = MachineConfig(data).use_machine(file).resolve();
    return {inventory_of(*system).cost.value_or(0), system->machine.prices.currency};
  } catch (const InputError& error) {
    std::string_view cause = error.what();
    if (cause.starts_with(file.string())) cause.remove_prefix(cause.find(": ", file.string().size()) + 2);
    throw InputError("--set does not suit the design {}, whose nodes have one NIC: {}", file.stem().string(), cause);
  }
}

}  // namespace

void use_usual_mix(DesignPlan& plan) {
  // Within what runs quickly.
  const std::uint32_t ranks = std::clamp(plan.nodes / 4, 2U, 128U);
  plan.comparison.mix = {{load_workload(fmt::format("halo3d:ranks={},size=64KiB,iterations=2", ranks))},
                         {load_workload(fmt::format("alltoall:ranks={},size=4KiB", ranks))},
                         {load_workload(fmt::format("allreduce:ranks={},size=8,iterations=4", ranks))}};
  if (plan.comparison.ranks_per_node.empty()) plan.comparison.ranks_per_node[""] = 1;
}

Designs design(const MachineConfig& common, const DesignPlan& plan, const Execution& execution) {
  if (plan.nodes < 2 || plan.radix < 4) throw InputError("--nodes must be at least 2, and --radix at least 4");
  if (plan.nodes > 1'000'000 || plan.radix > 1024)
    throw InputError("--nodes and --radix have limits of 1,000,000 and 1,024");
  const double budget = plan.budget.value_or(HUGE_VAL);
  const std::filesystem::path prices =
      at_place("--prices", [&] { return Presets(common.data() / "prices", "price model").find(plan.prices); });
  const std::vector<Settings::Values> overrides = overrides_of(common);

  const TemporaryFolder folder;
  std::vector<MachineConfig> machines;
  std::map<std::string, std::string> files;
  std::vector<RejectedDesign> rejected;
  double cheapest = HUGE_VAL;
  std::string currency;
  for (const Design& proposal : proposed_designs(plan.nodes, plan.radix)) {
    if (!proposal.obstacle.empty()) {
      rejected.push_back({proposal.name, std::nullopt, proposal.obstacle});
      continue;
    }
    const std::string text = machine_file_of(proposal, prices, overrides);
    const std::string path = folder.path() / (proposal.name + ".yaml");
    write_whole(path, text);
    double cost = 0;
    std::tie(cost, currency) = cost_of(path, common.data());
    cheapest = std::min(cheapest, cost);
    if (cost > budget) {
      rejected.push_back({proposal.name, cost,
                          fmt::format("it costs {}, which is {} over the budget", show_money(cost, currency),
                                      show_money(cost - budget, currency))});
      continue;
    }
    machines.push_back(common.without_overrides().use_machine(path));
    files[proposal.name] = text;
  }
  if (machines.empty())
    throw InputError("--budget: no design fits it; the cheapest costs {}", show_money(cheapest, currency));

  DesignPlan whole = plan;
  if (whole.comparison.mix.empty()) use_usual_mix(whole);
  return {compare(machines, whole.comparison, execution), plan.budget, std::move(files), std::move(rejected)};
}

}  // namespace fabrisim
