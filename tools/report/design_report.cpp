#include <fmt/format.h>

#include "sim/text.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {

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
  report.text += fmt::format("  No other design is both cheaper and quicker than: {}.\n", join(frontier)) +
                 reasons.section(result.budget ? "Rejected, with a budget of " + show_money(*result.budget, currency)
                                               : "Rejected");
  return report;
}

}  // namespace fabrisim
