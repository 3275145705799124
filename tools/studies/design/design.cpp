#include <set>

#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "sim/text.hpp"
#include "tools/studies/compare/compare.hpp"
#include "tools/studies/describe/describe.hpp"
#include "tools/studies/design/design_file.hpp"
#include "tools/studies/design/designs.hpp"

namespace fabrisim {
namespace {

void check_size(const DesignPlan& plan) {
  if (plan.nodes < 2 || plan.radix < 4) throw InputError("--nodes must be at least 2, and --radix at least 4");
  if (plan.nics < 1 || plan.nics > 64) throw InputError("--nics must be from 1 to 64");
  if (std::uint64_t{plan.nodes} * plan.nics > 1'000'000 || plan.radix > 1024)
    throw InputError("--nodes and --radix have limits of 1,000,000 NICs and 1,024 ports");
}

/// What goes into each design's file.
std::vector<Settings::Values> overrides_of(const MachineConfig& common, const DesignPlan& plan) {
  for (const Settings::Values& values : common.overrides()) {
    for (const auto& [key, setting] : values) {
      const auto differs = [&, &words = setting.words](std::uint32_t number) {
        return join(words) != std::to_string(number);
      };
      if ((key == "node.nics" && differs(plan.nics)) || (key == "switch.radix" && differs(plan.radix)) ||
          key.starts_with("topology."))
        throw InputError("--set does not suit a design: {} follows from --nodes, --nics, --radix and --shapes", key);
    }
  }
  const std::string& library = common.library_name();
  if (library.empty()) return common.overrides();
  const std::filesystem::path found = Catalog(common.data()).libraries.find(library);
  return MachineConfig(common)
      .set("mpi.library", std::filesystem::exists(library) ? found.string() : library)
      .overrides();
}

std::vector<const Technology*> technologies_of(const DesignPlan& plan, const PriceList& list) {
  const std::span<const Technology> all = technologies();
  std::vector<const Technology*> chosen;
  const auto choose = [&](std::string_view name) {
    const Technology* const one = at_place("--technologies", [&] { return &entry_named(all, name); });
    if (std::ranges::find(chosen, one) == chosen.end()) chosen.push_back(one);
  };
  for (const std::string& name : plan.technologies) choose(name);
  for (const Technology& technology : all) {
    if (plan.technologies.empty() && list.has_section_for(technology.name)) choose(technology.name);
  }
  if (chosen.empty()) choose("generic");
  return chosen;
}

/// Rough prices, by which the shapes that get a floor plan are chosen.
Shortlist shortlist_for(const DesignShape& shape, const DesignBasis& basis) {
  constexpr double usual_metres = 10;
  const PartPrices& prices = basis.prices;
  Settings given = basis.given();
  const auto given_or = [&](const std::string& key, double listed) {
    return given.has({key, "", ""}) ? given.number({key, "", ""}, {0, 1e12}) : listed;
  };
  const bool is_copper = usual_metres <= prices.longest_copper;
  const double cable = given_or("cost.cable", (is_copper ? prices.copper : prices.optical).of(usual_metres).amount);
  const double transceiver = is_copper ? 0 : given_or("cost.transceiver", prices.transceiver.value_or(Price{}).amount);
  // Laying out a large machine takes long.
  const auto length = static_cast<std::size_t>(std::clamp<std::int64_t>(200'000 / basis.size.hosts(), 1, 16));
  return {given_or("cost.switch", prices.switch_of(shape.ports).amount), cable + 2 * transceiver, length};
}

struct PricedDesign {
  ProposedDesign proposal;
  std::string file;
  double cost = HUGE_VAL;
  std::string currency{};
};

/// The file is a temporary one, so an error names the design in its place.
std::shared_ptr<const System> system_of(const std::filesystem::path& file, const std::filesystem::path& data) {
  try {
    return MachineConfig(data).use_machine(file).resolve();
  } catch (const InputError& error) {
    std::string_view cause = error.what();
    if (cause.starts_with(file.string())) cause.remove_prefix(cause.find(": ", file.string().size()) + 2);
    throw InputError("--set does not suit the design {}: {}", file.stem().string(), cause);
  }
}

/// Gathers the designs to compare, and the reasons why others are left out.
struct Proposals {
  const MachineConfig& common;
  std::optional<double> budget;
  TemporaryFolder folder{};
  std::vector<MachineConfig> machines{};
  std::map<std::string, std::string> files{};
  std::vector<ProposedDesign> proposed{};
  std::vector<RejectedDesign> rejected{};
  std::set<std::string> unbuildable{};
  double least_cost = HUGE_VAL;
  std::string currency{};

  void add(const DesignShape& shape, const DesignBasis& basis, const std::string& suffix) {
    const std::string name = shape.name + suffix;
    Shortlist shortlist = shortlist_for(shape, basis);
    shape.search(shortlist);
    if (shortlist.entries().empty()) {
      if (unbuildable.insert(shape.name).second) rejected.push_back({shape.name, std::nullopt, shape.obstacle});
    } else if (shape.family == "torus" && !basis.technology.routes_tori) {
      rejected.push_back({name, std::nullopt, "this technology's routing does not work on a torus"});
    } else {
      keep(cheapest_of(shortlist, name, shape.ports, basis));
    }
  }

  [[nodiscard]] std::string path_of(const std::string& name) const { return folder.path() / (name + ".yaml"); }

  [[nodiscard]] PricedDesign cheapest_of(const Shortlist& shortlist, const std::string& name, std::int64_t ports,
                                         const DesignBasis& basis) const {
    PricedDesign best;
    for (const Shortlist::Entry& entry : shortlist.entries()) {
      const std::string text = machine_file_of(name, entry.topology, ports, basis);
      write_whole(path_of(name), text);
      const std::shared_ptr<const System> system = system_of(path_of(name), common.data());
      const Inventory inventory = inventory_of(*system);
      if (!inventory.network_cost)
        throw InputError("--set does not suit the design {}: it needs {}", name, join(inventory.cost_needs));
      if (*inventory.network_cost >= best.cost) continue;
      best = {{name, std::string(basis.technology.name), entry.topology, system->machine.links[host_links].bandwidth},
              text,
              *inventory.network_cost,
              system->machine.prices.currency};
    }
    return best;
  }

  void keep(const PricedDesign& design) {
    const ProposedDesign& proposal = design.proposal;
    const auto twin = std::ranges::find_if(proposed, [&](const ProposedDesign& other) {
      return other.technology == proposal.technology && other.topology == proposal.topology;
    });
    currency = design.currency;
    least_cost = std::min(least_cost, design.cost);
    if (twin != proposed.end()) {
      rejected.push_back({proposal.name, std::nullopt, "it is the same as " + twin->name});
    } else if (budget && design.cost > *budget) {
      rejected.push_back({proposal.name, design.cost,
                          fmt::format("it costs {}, which is {} over the budget", show_money(design.cost, currency),
                                      show_money(design.cost - *budget, currency))});
    } else {
      write_whole(path_of(proposal.name), design.file);
      machines.push_back(common.without_overrides().use_machine(path_of(proposal.name)));
      files[proposal.name] = design.file;
      proposed.push_back(proposal);
    }
  }
};

void warn_of_prices(const PriceList& list, const std::vector<const Technology*>& chosen,
                    const std::vector<Settings::Values>& overrides, const Execution& execution) {
  for (const std::string& warning : list.warnings()) execution.warn(warning);
  const bool changes_rate = std::ranges::any_of(overrides, [](const Settings::Values& values) {
    return std::ranges::any_of(values, [](const auto& entry) {
      return entry.first.starts_with("links.") && entry.first.ends_with(".bandwidth");
    });
  });
  for (const Technology* const technology : chosen) {
    if (technology->preset.empty()) continue;
    if (!list.has_section_for(technology->name))
      execution.warn(
          fmt::format("the price list has no section for {}, so its general prices are used", technology->name));
    else if (changes_rate)
      execution.warn(
          fmt::format("--set changes the link rate of {}, but not its prices; see --prices", technology->name));
  }
}

}  // namespace

void use_usual_mix(DesignPlan& plan) {
  check_size(plan);
  // A rank for each NIC, within what runs quickly. With smaller blocks the library, not the links, limits the alltoall.
  const std::uint32_t ranks = plan.nics * std::clamp(plan.nodes / 4, 2U, std::min(128U, 256 / plan.nics));
  plan.comparison.mix = {{load_workload(fmt::format("halo3d:ranks={},size=64KiB,iterations=2", ranks))},
                         {load_workload(fmt::format("alltoall:ranks={},size=16KiB", ranks))},
                         {load_workload(fmt::format("allreduce:ranks={},size=8,iterations=4", ranks))}};
  if (plan.comparison.ranks_per_node.empty()) plan.comparison.ranks_per_node[""] = plan.nics;
}

Designs design(const MachineConfig& common, const DesignPlan& plan, const Execution& execution) {
  check_size(plan);
  const FabricSize size{plan.nodes, plan.nics, plan.radix};
  const Catalog catalog(common.data());
  PriceList list(
      at_place("--prices", [&] { return Presets(common.data() / "prices", "price model").find(plan.prices); }));
  const std::vector<Settings::Values> overrides = overrides_of(common, plan);
  const std::vector<DesignShape> shapes = design_shapes(size, plan.shapes);
  const std::vector<const Technology*> chosen = technologies_of(plan, list);
  warn_of_prices(list, chosen, overrides, execution);

  Proposals proposals{common, plan.budget};
  for (const Technology* const technology : chosen) {
    const DesignBasis basis{size, *technology, catalog, list, list.prices_for(technology->name), overrides};
    // Every shape on every technology takes long, so that has to be asked for.
    const bool takes_all = technology == chosen.front() || !plan.technologies.empty() || !plan.shapes.empty();
    const bool is_plain = technology->name == "infiniband" || (technology->preset.empty() && chosen.size() == 1);
    for (const DesignShape& shape : shapes) {
      if (takes_all || std::ranges::count(technology->usual_designs, shape.name) > 0)
        proposals.add(shape, basis, is_plain ? "" : fmt::format("-{}", technology->name));
    }
  }
  if (proposals.least_cost == HUGE_VAL)
    throw InputError("no design can be built; {}: {}", proposals.rejected.front().name, proposals.rejected.front().why);
  if (proposals.machines.empty())
    throw InputError("--budget: no design fits it; the cheapest costs {}",
                     show_money(proposals.least_cost, proposals.currency));

  DesignPlan whole = plan;
  if (whole.comparison.mix.empty()) use_usual_mix(whole);
  return {compare(proposals.machines, whole.comparison, execution), plan.budget, std::move(proposals.files),
          std::move(proposals.rejected), std::move(proposals.proposed)};
}

}  // namespace fabrisim
