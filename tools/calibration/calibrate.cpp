#include <set>

#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/calibration/fit.hpp"
#include "tools/calibration/held_out.hpp"
#include "tools/studies/assumed_values.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;
using Support = FittedValue::Support;

std::string quoted_for_yaml(const std::string& text) { return yaml_value({{text}, false, Source::file, "", ""}); }

/// By Support.
constexpr std::array<std::string_view, 3> support_tags{"fitted", "loose", "kept"};

/// The machine's own keys that `--mpi` dropped. The fitted file must override each, or `extends` would bring it back.
std::set<std::string> dropped_keys(const System& base) {
  std::set<std::string> keys;
  if (base.config.library_name().empty() || base.library.ccl) return keys;
  const std::shared_ptr<const System> own =
      MachineConfig(base.config.data()).use_machine(base.config.machine_name()).resolve();
  for (const auto& [key, setting] : own->settings.values()) {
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

/// A file that has its base's name, in another folder, is that machine itself.
std::string fitted_name(const CalibrationPlan& plan, const System& base) {
  return base.machine.name + (plan.file.stem() == base.machine.name ? "" : "-fitted");
}

std::map<std::string, std::string> keys_of(const Accuracy& accuracy, const System& base) {
  const std::string section = base.library.ccl ? "ccl.accuracy" : "accuracy";
  const auto rounded = [](double number) { return fmt::format("{:.3g}", number); };
  return {{section + ".of", quoted_for_yaml(accuracy.of)},
          {section + ".low", rounded(accuracy.low)},
          {section + ".high", rounded(accuracy.high)},
          {section + ".median", rounded(accuracy.median)},
          {section + ".p90", rounded(accuracy.p90)},
          {section + ".points", std::to_string(accuracy.points)},
          {section + ".nodes", std::to_string(accuracy.nodes)},
          {section + ".ppn", std::to_string(accuracy.ranks_per_node)},
          {section + ".gpu", accuracy.on_gpus ? "true" : "false"},
          {section + ".collectives", accuracy.of_collectives ? "true" : "false"}};
}

MachineConfig with_values(MachineConfig machine, const std::vector<FittedValue>& values) {
  for (const FittedValue& fitted : values) {
    if (fitted.is_written()) machine.assign(fmt::format("{}={}", fitted.key, fitted.value));
  }
  return machine;
}

/// It extends the base, and holds what the caller changed in that too.
std::string fitted_file(const CalibrationPlan& plan, const System& base, const std::set<std::string>& dropped,
                        const std::vector<FittedValue>& values, const Accuracy& accuracy) {
  const std::string& on = base.config.machine_name();
  const fs::path folder = fs::absolute(plan.file).parent_path();
  std::vector<std::string> names;
  names.reserve(plan.measurements.size());
  for (const std::string& path : plan.measurements) names.push_back(fs::path(path).filename());
  std::string text = fmt::format(
      "name: {}\nextends: {}\nsources:\n  fitted: {}\n  loose: {}\n  kept: as in the base, where it follows a value "
      "that was fitted\n  checked: from the errors of its "
      "predictions\n",
      quoted_for_yaml(accuracy.of), quoted_for_yaml(fs::is_regular_file(on) ? fs::proximate(on, folder).string() : on),
      quoted_for_yaml("fitted to " + join(names)), loose_source);
  if (const auto about = base.settings.values().find("about");
      about != base.settings.values().end() && accuracy.of == base.machine.name)
    text.insert(0, fmt::format("about: {}\n", yaml_value(about->second)));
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
  // NCCL's values have a section of their own, so the machine keeps its MPI library.
  if (base.library.ccl) lines.erase("mpi.library");
  for (auto& [key, value] : lines) value.insert(0, "!given ");
  if (!lines.empty()) text += "  given: held fixed in the fit\n";
  for (const FittedValue& fitted : values) {
    if (fitted.is_written())
      lines[fitted.key] =
          fmt::format("!{} {}", support_tags.at(static_cast<std::size_t>(fitted.support)), fitted.value);
  }
  for (const auto& [key, value] : keys_of(accuracy, base)) lines[key] = "!checked " + value;
  for (const auto& [key, value] : lines) text += fmt::format("{}: {}\n", key, value);
  return text;
}

void warn_if_links_are_too_slow(const std::vector<Reading>& readings, const Machine& machine,
                                const Execution& execution) {
  const double node_bytes_per_s = machine.links[host_links].bandwidth.bytes_per_s * machine.wiring().nics_of(0);
  for (const auto& [curve, bytes, seconds] : readings) {
    if (curve->nodes != 2 || curve->within_nodes ||
        (curve->pattern != Pattern::stream && curve->pattern != Pattern::ping_pong) ||
        bytes.real() / seconds <= 1.02 * node_bytes_per_s)
      continue;
    execution.warn(fmt::format("{}: {} is more than a node of {} can send; correct links.bandwidth or node.nics",
                               curve->file, show(Bandwidth{bytes.real() / seconds}), machine.name));
    return;
  }
}

void warn_if_rate_is_unseen(const std::vector<Curve>& curves, const Execution& execution) {
  const auto is_stream = [](const Curve& curve) { return curve.is_stream() && curve.between_nodes; };
  const auto shares_nic = [&](const Curve& curve) { return is_stream(curve) && curve.most_on_a_node > 1; };
  if (std::ranges::any_of(curves, is_stream) && std::ranges::none_of(curves, shares_nic))
    execution.warn(
        "no stream has several ranks a node, so the fit cannot tell a core's cost for a message from the NIC's; for "
        "jobs with many ranks a node, add osu_mbw_mr or the probe");
}

void warn_if_node_lacks_distances(const std::vector<Curve>& curves, const Machine& machine,
                                  const Execution& execution) {
  std::set<CoreDistance> modelled;
  for (std::uint32_t core = 1; core < machine.node.cores; ++core) modelled.insert(machine.node.distance(0, core));
  std::set<CoreDistance> measured;
  for (const Curve& curve : curves) {
    if (curve.distance) measured.insert(*curve.distance);
  }
  if (measured.size() > 1 && !std::ranges::includes(modelled, measured))
    execution.warn(
        fmt::format("the measurements tell apart distances within a node that {} lacks, so one path is fitted to "
                    "several; give it node.sockets, node.numa_domains and node.cache_groups",
                    machine.name));
}

}  // namespace

Calibration calibrate(const MachineConfig& base, const CalibrationPlan& plan, const Execution& execution) {
  if (plan.measurements.empty()) throw InputError("give a manifest, or outputs of two-node benchmarks");
  if (plan.file.empty()) throw InputError("-o needs a name");
  if (base.damage().any() || !has_packets(base.model()))
    throw InputError("a machine file holds no damage and no network model, so the base of a fit must have neither");
  Calibration result{{begin_study(base, execution)}, plan};
  const std::vector<Curve> curves = read_measurements(plan.measurements, *result.system, execution.warn);
  const SplitCurves split = plan.checks.empty()
                                ? split_off_largest(curves)
                                : SplitCurves{curves, read_measurements(plan.checks, *result.system, execution.warn)};
  result.scenario.seed = plan.seed;
  const std::set<std::string> dropped = dropped_keys(*result.system);
  warn_if_links_are_too_slow(readings_of(curves), result.system->machine, execution);
  warn_if_rate_is_unseen(curves, execution);
  warn_if_node_lacks_distances(curves, result.system->machine, execution);
  result.values = fit_values(base, split.smaller, plan.seed, execution);
  const std::vector<CheckedCurve> unseen =
      check_curves(with_values(base, result.values), split.largest, plan.seed, execution);
  if (split.smaller.size() < curves.size())
    result.values = fit_values(base, curves, plan.seed, execution, result.values);
  result.fitted = with_values(base, result.values);
  result.curves = check_curves(result.fitted, curves, plan.seed, execution);
  result.accuracy = accuracy_of(result.curves, unseen);
  result.accuracy.of = fitted_name(plan, *result.system);
  result.fitted.set("name", result.accuracy.of);
  for (const auto& [key, value] : keys_of(result.accuracy, *result.system))
    result.fitted.assign(fmt::format("{}={}", key, value));
  result.file = fitted_file(plan, *result.system, dropped, result.values, result.accuracy);
  return result;
}

}  // namespace fabrisim
