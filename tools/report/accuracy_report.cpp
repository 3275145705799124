#include "tools/report/accuracy_report.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

struct Errors {
  std::vector<double> sizes;

  [[nodiscard]] double quantile(double share) const {
    std::vector<double> sorted = sizes;
    std::sort(sorted.begin(), sorted.end());
    const double place = share * static_cast<double>(sorted.size() - 1);
    return std::lerp(sorted[static_cast<std::size_t>(place)], sorted[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
  }
  [[nodiscard]] Json figures() const {
    return {{"median", quantile(0.5)}, {"p90", quantile(0.9)}, {"worst", quantile(1)}, {"points", sizes.size()}};
  }
};

}  // namespace

Report report_accuracy(const std::string& machine, const std::vector<Reading>& readings,
                       const std::vector<double>& predicted_s, bool by_point) {
  Json::array_t rows;
  Json::array_t curves;
  Errors all;
  std::string points;
  Table summary("llrrrrr");
  summary.row({"file", "benchmark", "nodes", "ppn", "median", "90%", "worst"});
  for (std::size_t i = 0; i < readings.size();) {
    const Curve& curve = *readings[i].curve;
    const auto shown = [&](double value) { return curve.is_stream() ? show(Bandwidth{value}) : show_seconds(value); };
    Errors own;
    Table table("rrrr");
    table.row({"size", "measured", "predicted", "error"});
    for (; i < readings.size() && readings[i].curve == &curve; ++i) {
      const Bytes bytes = readings[i].bytes;
      const double measured = curve.reported(bytes, readings[i].measured_s);
      const double predicted = curve.reported(bytes, predicted_s[i]);
      const double error = predicted / measured - 1;
      rows.push_back({{"file", curve.file},
                      {"benchmark", curve.name},
                      {"nodes", curve.nodes},
                      {"ppn", curve.ranks_per_node},
                      {"bytes", bytes},
                      {"unit", curve.is_stream() ? "B/s" : "s"},
                      {"measured", measured},
                      {"predicted", predicted},
                      {"error", error}});
      table.row({show(bytes), shown(measured), shown(predicted), fmt::format("{:+.1f}%", 100 * error)});
      for (Errors* const errors : {&own, &all}) errors->sizes.push_back(std::abs(error));
    }
    curves.push_back(json_joined(
        {{"file", curve.file}, {"benchmark", curve.name}, {"nodes", curve.nodes}, {"ppn", curve.ranks_per_node}},
        own.figures()));
    summary.row({curve.file, curve.name, std::to_string(curve.nodes), std::to_string(curve.ranks_per_node),
                 percent(own.quantile(0.5)), percent(own.quantile(0.9)), percent(own.quantile(1))});
    if (by_point)
      points += table.section(fmt::format("{}: {} on {} of {}", curve.file, curve.name, counted(curve.nodes, "node"),
                                          counted(curve.ranks_per_node, "rank")));
  }
  const std::vector<std::string> verdict{
      fmt::format("Over {}, the median error is {}, nine in ten are within {}, and the worst is {}.",
                  counted(std::ssize(readings), "point"), percent(all.quantile(0.5)), percent(all.quantile(0.9)),
                  percent(all.quantile(1)))};
  return {{{"machine", machine}, {"error", all.figures()}, {"verdict", verdict}, {"curves", curves}, {"rows", rows}},
          points + summary.section("Errors on " + machine) + "\n" + paragraphs(verdict)};
}

}  // namespace fabrisim
