#include "sim/text.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/scale/model_check.hpp"

namespace fabrisim {
namespace {

/// All are null without a check.
Json errors_of(const std::optional<ScaledModel::Check>& check) {
  Json errors;
  for (const auto& [name, total] : compared_totals) {
    const std::optional<double> error = check ? error_in(*check, total) : std::nullopt;
    errors[name] = error ? Json(std::abs(*error)) : Json();
  }
  return errors;
}

void add_check(Table& table, const ScaledModel::Check& check, const std::string& how) {
  std::vector<std::string> cells{with_commas(check.ranks)};
  for (const auto& [name, total] : compared_totals) {
    const std::optional<double> error = error_in(check, total);
    cells.push_back(error ? fmt::format("{:+.1f}%", 100 * *error) : "-");
  }
  cells.push_back(how);
  table.row(cells);
}

}  // namespace

Report report_of(const ScaledModel& model) {
  Table table("rrrrrl");
  table.row({"ranks", "messages", "bytes", "compute", "time"});
  Json::array_t rows;
  for (const ScaledModel::Check& fit : model.fits) {
    add_check(table, fit, "fitted");
    rows.push_back({{"ranks", fit.ranks}, {"error", errors_of(fit)}});
  }
  std::vector<std::string> verdict = model.warnings;
  verdict.insert(verdict.end(), model.findings.begin(), model.findings.end());
  if (model.held_out) {
    add_check(table, *model.held_out, "predicted from the others");
  } else if (model.fits.size() < 3) {
    verdict.emplace_back("With three recordings, the largest would be predicted from the others as a check.");
  }
  return {{{"verdict", verdict},
           {"reproduces", model.reproduces ? Json(*model.reproduces) : Json()},
           {"error", errors_of(model.held_out)},
           {"rows", rows},
           {"assumptions", model.assumptions},
           {"unexplained", model.unexplained},
           {"unexplained_share", model.unexplained_share}},
          paragraphs(verdict) + table.section("The model over the recording, less one") +
              bullets("Assumed", model.assumptions) + bullets("Traffic that fits no pattern", model.unexplained)};
}

}  // namespace fabrisim
