#include <charconv>
#include <cmath>

#include "sim/io/files.hpp"
#include "sim/text.hpp"
#include "tools/report/page.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {

View::View(std::string command, Report report, const Scenario& scenario)
    : command_(std::move(command)),
      report_(std::make_shared<const Report>(std::move(report))),
      data_(scenario.machine.data()) {}

View::View(const Result& result)
    : View(result.timeline ? "run" : "", result.timeline ? storable_report(result) : report_of(result),
           result.scenario()) {}
View::View(const Explanation& result) : View("", report_of(result), {}) {}
View::View(const ScaledModel& result) : View("", report_of(result), {}) {}
View::View(const Description& result) : View("", report_of(result), {}) {}
View::View(const RuleCheck& result) : View("", report_of(result), {}) {}
View::View(const CollectiveCurve& result)
    : View(fmt::format("bench {}", name_of(result.kind)), storable_report(result), result.scenario) {}
View::View(const Sweep& result) : View("sweep", storable_report(result), result.scenario) {}
View::View(const LatencyCurve& result) : View("bench latency", storable_report(result), result.scenario) {}
View::View(const BandwidthCurve& result) : View("bench bandwidth", storable_report(result), result.scenario) {}
View::View(const MessageRates& result) : View("bench message-rate", storable_report(result), result.scenario) {}
View::View(const Congestion& result) : View("bench congestion", storable_report(result), result.scenario) {}
View::View(const Saturation& result) : View("saturate", storable_report(result), result.scenario) {}
View::View(const ThresholdAdvice& result) : View("tune thresholds", storable_report(result), result.scenario) {}
View::View(const CollectiveAdvice& result) : View("tune collectives", storable_report(result), result.scenario) {}
View::View(const PlacementAdvice& result) : View("tune placement", storable_report(result), result.scenario) {}
View::View(const Comparison& result) : View("compare", storable_report(result), result.scenario) {}
View::View(const Designs& result) : View("design", storable_report(result), result.scenario) {}
View::View(const Validation& result) : View("validate", storable_report(result), result.scenario) {}
View::View(const TraceValidation& result) : View("validate", storable_report(result), result.scenario) {}
View::View(const Calibration& result) : View("calibrate", storable_report(result), result.scenario) {}

std::string View::text() const { return printable(report_->text); }
std::string View::json() const { return dump_json(report_->data); }
std::string View::csv(const std::string& table) const { return csv_of(report_->data, report_->sheets, table); }

void View::store(const std::filesystem::path& folder, Existing existing) const {
  if (command_.empty()) throw InputError("this result has no stored form; a run has one if Execution::detailed is set");
  const Stored stored = stored_from(command_, *report_);
  const std::string hdf5 = to_hdf5(stored);
  const std::string page = make_page({&stored, 1}, data_);
  const std::map<std::filesystem::path, std::string_view> files{{folder / "result.h5", hdf5},
                                                                {folder / "report.html", page}};
  write_together(files, [&] {
    for (const auto& [path, content] : files) {
      if (existing == Existing::refuse && exists(path))
        throw InputError("{} exists already; name another folder, or pass View::Existing::replace", path.string());
    }
  });
}

StoredResult::StoredResult(const std::filesystem::path& path, std::filesystem::path data)
    : path_(path), data_(std::move(data)), stored_(std::make_shared<const Stored>(read_stored(path))) {}

const std::string& StoredResult::command() const { return stored_->command; }
std::string StoredResult::json() const { return dump_json(stored_->summary); }
std::string StoredResult::csv(const std::string& table) const {
  return csv_of(stored_->summary, stored_->sheets, table);
}

std::vector<double> StoredResult::numbers(const std::string& table, const std::string& column) const {
  return sheet_named(stored_->sheets, table).numbers(column);
}

std::vector<std::string> StoredResult::texts(const std::string& table, const std::string& column) const {
  return sheet_named(stored_->sheets, table).texts(column);
}

void StoredResult::require_run() const {
  if (!is_run(*stored_)) throw InputError("{} holds a result of `{}`, not a run", path_.string(), stored_->command);
}

Time StoredResult::time() const {
  require_run();
  const double time_s = json_number(stored_->summary, "time_s");
  if (std::isnan(time_s)) throw InputError("{}: the stored result is damaged: it has no time", path_.string());
  return from_seconds(time_s);
}

std::uint64_t StoredResult::digest() const {
  require_run();
  const std::string text = json_text(stored_->summary, "digest");
  std::uint64_t digest = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), digest, 16).ec != std::errc())
    throw InputError("{}: the stored result is damaged: it has no digest", path_.string());
  return digest;
}

const std::string& StoredResult::version() const { return stored_->version; }

Scenario StoredResult::scenario(const std::string& moved_trace) const {
  require_run();
  return scenario_of(*stored_, data_, moved_trace);
}

}  // namespace fabrisim
