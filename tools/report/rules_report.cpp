#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

/// `columns` are the names of a finding's subject and of its two times.
void add_findings(Report& report, const std::string& key, std::string_view title,
                  const std::vector<Violation>& findings, const std::array<std::string, 3>& columns) {
  Json::array_t list;
  Table table("lrrrrrl");
  table.row({columns[0], "size", columns[1], columns[2], "nodes", "ranks", "communicator"});
  for (const auto& [rule, circumstance, bytes, left, right] : findings) {
    const auto& [nodes, ranks, communicator] = circumstance;
    list.push_back({{columns[0], rule},
                    {"bytes", bytes},
                    {columns[1] + "_s", left},
                    {columns[2] + "_s", right},
                    {"nodes", nodes},
                    {"ranks", ranks},
                    {"communicator", communicator}});
    table.row({rule, show(bytes), show(left), show(right), std::to_string(nodes), std::to_string(ranks), communicator});
  }
  report.data[key] = list;
  report.text += findings.empty() ? fmt::format("\n{}: none\n", title) : table.section(title);
}

}  // namespace

Report report_of(const RuleCheck& result) {
  const Verdict& verdict = result.rules;
  const std::string subject = result.system ? system_line(*result.system) : result.file;
  Report report{{{"comparisons", verdict.comparisons}, {"unchecked", verdict.unchecked}},
                fmt::format("{} of mpiBench's rules\non {}\n", counted(verdict.comparisons, "check"), subject)};
  add_findings(report, "violations", "Violations", verdict.violations, {"rule", "left", "right"});
  report.text += bullets("Not checked, for want of times", verdict.unchecked);
  if (!result.differences) return report;
  if (result.system) {
    add_findings(report, "block_against_cyclic", "Block and cyclic placement differ", *result.differences,
                 {"operation", "block", "cyclic"});
    return report;
  }
  std::array<std::vector<Violation>, 2> by_direction;
  for (const Violation& change : *result.differences)
    by_direction[change.right > change.left ? 0 : 1].push_back(change);
  add_findings(report, "regressions", "Slower in the second file", by_direction[0], {"operation", "first", "second"});
  add_findings(report, "improvements", "Faster in the second file", by_direction[1], {"operation", "first", "second"});
  return report;
}

}  // namespace fabrisim
