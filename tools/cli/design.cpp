#include "sim/units/quantity.hpp"
#include "tools/cli/compare_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_design(const Arguments& arguments) {
  DesignPlan plan{arguments.count("--nodes", 2),
                  arguments.count("--radix", 4),
                  {},
                  arguments.text("--prices"),
                  compare_plan_from(arguments),
                  arguments.count("--nics", 1),
                  arguments.list("--technologies", lower),
                  arguments.list("--shapes", lower)};
  if (arguments.has("--budget")) plan.budget = arguments.value("--budget", parse_number);
  if (plan.comparison.mix.empty()) use_usual_mix(plan);
  add_weights(plan.comparison, arguments);
  const Designs designs = design(machine_from(arguments), plan, execution_from(arguments));
  Report report = storable_report(designs);
  for (const auto& [name, text] : designs.files) {
    if (arguments.has("--out")) report.files[std::filesystem::path(arguments.text("--out")) / (name + ".yaml")] = text;
  }
  report.text += arguments.has("--out") ? "\nThe machine files are beside the result.\n"
                                        : "\n--out DIR writes the machine files.\n";
  return report;
}

}  // namespace

Command design_command() {
  using enum Option::Kind;
  return {"design",
          "Propose fabrics of a size, and compare their cost and time",
          "design --nodes 256 --radix 16 --out designs",
          with_compare_options(
              {{"--nodes", "N", "Nodes", required},
               {"--nics", "N", "NICs a node", optional, "1"},
               {"--radix", "R", "Ports on a switch", required},
               {"--budget", "B", "The most that the network may cost, in the currency of the prices"},
               {"--prices", "LIST", "market-2026, slim-fly, mudigonda, or a file like theirs", optional, "market-2026"},
               {"--technologies", "A,B,...",
                "Every shape on these: infiniband, roce, ultra-ethernet, slingshot, generic; by default the usual bids "
                "on all that the prices cover"},
               {"--shapes", "A,B,...",
                "Only these: torus, fat-tree, rail-optimised, planes, dragonfly, dragonfly-plus, hyperx, slim-fly, or "
                "a design such as fat-tree-2to1"}},
              "2"),
          run_design,
          Keeps::result};
}

}  // namespace fabrisim
