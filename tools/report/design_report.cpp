#include <fmt/format.h>

#include <set>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/bill_row.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {
namespace {

/// Switches and NICs are most of a bill, so a guess at their price can decide which design looks the best buy.
void note_assumed_prices(Report& report, const Designs& result) {
  std::set<std::string> technologies;
  for (const ProposedDesign& proposal : result.proposed) {
    const Inventory& inventory = std::ranges::find(result.machines, proposal.name, &Contestant::name)->inventory;
    if (std::ranges::count(inventory.assumed, "cost.switch") + std::ranges::count(inventory.assumed, "cost.nic") > 0)
      technologies.insert(proposal.technology);
  }
  if (technologies.empty()) return;
  const std::string note = fmt::format(
      "The prices of switches or NICs are only assumed for {}; put a quote in --prices before you rely on those costs.",
      join({technologies.begin(), technologies.end()}));
  report.data["verdict"].push_back(note);
  report.text += paragraphs({note});
}

void add_proposals(Report& report, const Designs& result) {
  Json::array_t rows;
  Json::array_t bill;
  Table table("llrrl");
  table.row({"design", "technology", "links", "ports", "shape"});
  for (const Contestant& machine : result.machines) {
    const ProposedDesign& proposal = *std::ranges::find(result.proposed, machine.name, &ProposedDesign::name);
    const Inventory& inventory = machine.inventory;
    rows.push_back({{"machine", machine.name},
                    {"technology", proposal.technology},
                    {"link_bytes_per_s", proposal.link_rate},
                    {"switch_ports", inventory.switch_ports},
                    {"network_cost", inventory.network_cost},
                    {"lifetime_cost", inventory.lifetime_cost},
                    {"topology", proposal.topology}});
    table.row({machine.name, proposal.technology, show(proposal.link_rate), with_commas(inventory.switch_ports),
               machine.topology});
    for (const BillLine& line : inventory.bill)
      bill.push_back(json_joined({{"machine", machine.name}}, bill_row(line)));
  }
  report.data.update({{"designs", rows}, {"bill", bill}});
  report.text += table.section("Designs");
}

}  // namespace

Report report_of(const Designs& result) {
  Report report = report_of(static_cast<const Comparison&>(result));
  Json::array_t too_dear;
  Json::array_t rejected;
  Table reasons("ll");
  for (const auto& [name, cost, why] : result.rejected) {
    if (cost) too_dear.push_back({{"machine", name}, {"cost", cost}});
    rejected.push_back({{"machine", name}, {"cost", cost}, {"why", why}});
    reasons.row({name, why});
  }
  std::vector<std::string> frontier;
  for (const Contestant& machine : result.machines) {
    if (machine.on_frontier) frontier.push_back(machine.name);
  }
  report.data.update({{"frontier", frontier},
                      {"budget", result.budget},
                      {"over_budget", too_dear},
                      {"rejected", rejected},
                      {"files", result.files}});
  const std::string& currency = result.machines.front().currency;
  report.text += paragraphs({fmt::format("No other design is both cheaper and quicker than: {}.", join(frontier))});
  note_assumed_prices(report, result);
  add_proposals(report, result);
  report.text += reasons.section(result.budget ? "Rejected, with a budget of " + show_money(*result.budget, currency)
                                               : "Rejected");
  return report;
}

}  // namespace fabrisim
