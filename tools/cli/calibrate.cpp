#include <set>

#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/calibration/calibration.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;
using Support = FittedValue::Support;

std::string quoted_for_yaml(const std::string& text) { return yaml_value({{text}, false, Source::file, "", ""}); }

/// By Support.
constexpr std::array<std::string_view, 3> support_tags{"fitted", "loose", "kept"};
constexpr std::array<const char*, 5> support_remarks{
    "", "not determined on its own", "as it was; it followed a fitted value", "the measurements ask for no change",
    "needs measurements both within a node and between nodes"};

/// The machine's own keys that `--mpi` dropped. The fitted file must override each, or `extends` would bring it back.
std::set<std::string> dropped_keys(const Arguments& arguments, const System& base) {
  std::set<std::string> keys;
  if (!arguments.has("--mpi")) return keys;
  const System own = load_system({.machine = arguments.text("--on")}, arguments.catalog());
  for (const auto& [key, setting] : own.settings.values()) {
    if (setting.source != Source::file || !key.starts_with("mpi.")) continue;
    if (!base.settings.values().contains(key))
      throw InputError(
          "--mpi: the machine sets {} for its own library, and a fitted file cannot take that back; copy the "
          "machine's file, and name the library in its `mpi` section",
          key);
    keys.insert(key);
  }
  return keys;
}

/// It extends the base, and holds what the command line changed in that too.
std::string fitted_file(const Arguments& arguments, const System& base, const std::set<std::string>& dropped,
                        const std::vector<FittedValue>& values) {
  const std::string on = arguments.text("--on");
  const fs::path folder = fs::absolute(arguments.text("-o")).parent_path();
  std::vector<std::string> names;
  for (const std::string& path : arguments.all("MEASUREMENTS")) names.push_back(fs::path(path).filename());
  std::string text = fmt::format(
      "name: {}\nextends: {}\nsources:\n  fitted: {}\n  loose: fitted too, but the measurements could not determine it "
      "on its own\n  kept: as in the base, where it follows a value that was fitted\n",
      quoted_for_yaml(base.machine.name + "-fitted"),
      quoted_for_yaml(fs::is_regular_file(on) ? fs::proximate(on, folder).string() : on),
      quoted_for_yaml("fitted to " + join(names)));
  std::map<std::string, std::string> lines;
  for (const auto& [key, setting] : base.settings.values()) {
    if ((setting.source >= Source::environment || dropped.contains(key)) && key != "name" &&
        base.settings.is_declared(key))
      lines[key] = setting.is_path
                       ? quoted_for_yaml(fs::proximate(fs::path(setting.folder) / join(setting.words), folder))
                       : yaml_value(setting);
  }
  if (lines.contains("mpi.library") && fs::is_regular_file(base.library.name))
    lines["mpi.library"] = quoted_for_yaml(fs::proximate(base.library.name, folder));
  for (const FittedValue& fitted : values) {
    if (fitted.is_written())
      lines[fitted.key] =
          fmt::format("!{} {}", support_tags.at(static_cast<std::size_t>(fitted.support)), fitted.value);
  }
  for (const auto& [key, value] : lines) text += fmt::format("{}: {}\n", key, value);
  return text;
}

void warn_if_links_are_too_slow(const std::vector<Reading>& readings, const Machine& machine) {
  const double node_bytes_per_s = machine.links[host_links].bandwidth.bytes_per_s * machine.wiring().nics_of(0);
  for (const auto& [curve, bytes, seconds] : readings) {
    if (curve->nodes != 2 || curve->within_nodes ||
        (curve->pattern != Pattern::stream && curve->pattern != Pattern::ping_pong) ||
        bytes.real() / seconds <= 1.02 * node_bytes_per_s)
      continue;
    warn(fmt::format("{}: {} is more than a node of {} can send; correct links.bandwidth or node.nics", curve->file,
                     show(Bandwidth{bytes.real() / seconds}), machine.name));
    return;
  }
}

Report fit_machine(const Arguments& arguments) {
  if (!arguments.has("MEASUREMENTS")) throw InputError("give a manifest, or outputs of two-node benchmarks");
  const std::vector<Curve> curves = read_measurements(arguments.all("MEASUREMENTS"), warn);
  const std::vector<Reading> readings = readings_of(curves);
  SystemChoice choice = scenario_from(arguments).system;
  const System base = system_from(arguments);
  const std::set<std::string> dropped = dropped_keys(arguments, base);
  warn_if_links_are_too_slow(readings, base.machine);
  const Session session(arguments);
  Execution searching = session.execution();
  searching.observe = {};
  const std::vector<FittedValue> values =
      calibrate(choice, curves, seed_from(arguments), {arguments.catalog(), searching});

  Json::array_t rows;
  std::vector<std::string> undetermined;
  Table table("llll");
  table.row({"key", "base", "fitted"});
  for (const FittedValue& fitted : values) {
    const auto& [key, before, value, support] = fitted;
    const char* const remark = support_remarks.at(static_cast<std::size_t>(support));
    rows.push_back({{"key", key}, {"base", before}, {"fitted", value}, {"remark", remark}});
    table.row(
        {key, fmt::format("{:.30}", before), value == before ? "unchanged" : fmt::format("{:.60}", value), remark});
    if (support != Support::determined && support != Support::kept) undetermined.push_back(key);
    if (fitted.is_written()) choice.assignments.push_back(fmt::format("{}={}", key, value));
  }
  Report report = report_accuracy(
      base.machine.name + "-fitted", readings,
      predict_all(choice, readings, seed_from(arguments), {arguments.catalog(), session.execution()}), false);
  report.data.update({{"values", rows}, {"undetermined", undetermined}});
  report.text =
      table.text() + report.text +
      fmt::format(
          "  That is the error of the fit; `validate` other measurements to see what it predicts.\n\nWrote {}\n",
          arguments.text("-o"));
  report.files[arguments.text("-o")] = fitted_file(arguments, base, dropped, values);
  return report;
}

}  // namespace

Command calibrate_command() {
  using enum Option::Kind;
  return {
      "calibrate",
      "Fit a machine file to benchmark outputs",
      "calibrate osu_latency.out osu_bw.out --on base.yaml -o fitted.yaml",
      without(with_simulation_options({{"MEASUREMENTS", "", "A manifest, or outputs of two-node benchmarks", repeated},
                                       {"-o", "FILE", "The fitted machine file", required}}),
              {"--fail-links", "--slow-links", "--model"}),
      fit_machine,
      Keeps::result,
      {"  loose: fitted too, but the measurements could not"}};
}

}  // namespace fabrisim
