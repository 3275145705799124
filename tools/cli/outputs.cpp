#include "tools/cli/outputs.hpp"

#include <unistd.h>

#include "sim/files.hpp"
#include "tools/report/page.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;

void require_writable(const std::string& option, const fs::path& path, bool is_folder) {
  std::error_code ignored;
  if (path.empty()) throw InputError("{} needs a name", option);
  if (fs::exists(path, ignored) && fs::is_directory(path) != is_folder)
    throw InputError("{} {}: this is {}a folder", option, path.string(), is_folder ? "not " : "");
  fs::path existing = fs::absolute(path);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if ((existing != fs::absolute(path) && !fs::is_directory(existing)) || access(existing.c_str(), W_OK) != 0)
    throw InputError("{} {}: cannot write in {}", option, path.string(), existing.string());
}

void refuse_other_file(const Command& command, const Arguments& arguments) {
  const fs::path path = arguments.text("-o");
  std::error_code ignored;
  for (const Option& option : command.options) {
    for (const std::string& input : arguments.all(option.name)) {
      if (option.name != "-o" && fs::equivalent(path, input, ignored))
        throw InputError("-o {}: that is one of the inputs; name another file", input);
    }
  }
  if (arguments.has("--force") || !fs::is_regular_file(path, ignored) || fs::is_empty(path)) return;
  const std::string bytes = read_bytes(path);
  if (std::ranges::any_of(command.signatures,
                          [&](const std::string& text) { return bytes.find(text) != std::string::npos; }))
    return;
  throw InputError("-o {}: `{}` did not write this file; name another, or pass --force to replace it", path.string(),
                   command.name);
}

/// A sweep's folder may be used again for another workload or machine, whose result must not cost the earlier one.
void set_aside_other_subject(const fs::path& folder, const Stored& next) {
  if (!exists(folder / "result.h5")) return;
  const Value earlier = read_stored(folder).summary;
  if (earlier["workload"].text() == next.summary["workload"].text() &&
      earlier["machine"].text() == next.summary["machine"].text())
    return;
  fs::path aside;
  for (int number = 1; aside.empty() || exists(aside); ++number) aside = folder / fmt::format("earlier-{}.h5", number);
  fs::rename(folder / "result.h5", aside);
  warn(fmt::format("{} held a result for {} on {}, which is now {}", folder.string(), earlier["workload"].text(),
                   earlier["machine"].text(), aside.string()));
}

/// A study's tables are stored as groups too, so that h5py users need not parse its summary.
Stored stored_from(const Command& command, const Arguments& arguments, const Report& report) {
  Stored stored{command.name, FABRISIM_VERSION, report.data, report.scenario, report.sheets};
  if (stored.sheets.empty()) {
    stored.sheets = sheets_of(report.data);
    stored.sheets.pop_back();
  }
  Object given;
  for (const Option& option : command.options) {
    if (arguments.has(option.name)) given.push_back({option.name, arguments.all(option.name)});
  }
  stored.scenario["arguments"] = to_json(given);
  return stored;
}

}  // namespace

void add_output_options(Command& command) {
  using enum Option::Kind;
  std::vector<Option>& options = command.options;
  options.push_back({"--json", "", "Print one JSON object", flag});
  options.push_back({"--csv", "TABLE", "Print a table as CSV: `summary`, or one such as `rows`"});
  if (command.keeps != Keeps::nothing) options.push_back({"--out", "DIR", "Write result.h5 and report.html"});
  if (command.keeps != Keeps::nothing || !command.signatures.empty())
    options.push_back({"--force", "", "Replace another result or file", flag});
}

void check_outputs(const Command& command, const Arguments& arguments) {
  if (arguments.has("--json") && arguments.has("--csv")) throw InputError("give --json or --csv, not both");
  if (arguments.has("--perfetto")) require_writable("--perfetto", arguments.text("--perfetto"), false);
  if (arguments.has("-o") && command.name != "record") require_writable("-o", arguments.text("-o"), false);
  if (arguments.has("--force") && !arguments.has("--out") && !arguments.has("-o"))
    throw InputError("--force needs something to replace, such as --out DIR");
  if (!command.signatures.empty()) refuse_other_file(command, arguments);
  if (command.keeps == Keeps::nothing || !arguments.has("--out")) return;
  const fs::path folder = arguments.text("--out");
  require_writable("--out", folder, true);
  require_page_frame(arguments.catalog().folder);
  if (arguments.has("--force") || (!exists(folder / "result.h5") && !exists(folder / "report.html"))) return;
  if (command.keeps == Keeps::growing_result && exists(folder / "result.h5") &&
      read_stored(folder).command == command.name)
    return;
  throw InputError("--out {}: it holds another result; name a new folder, or pass --force to replace that",
                   folder.string());
}

std::string deliver(const Command& command, const Arguments& arguments, Report report) {
  if (!arguments.writes_files()) return "";
  const bool stores = command.keeps != Keeps::nothing && arguments.has("--out") && !report.is_partial;
  if (stores) {
    const fs::path folder = arguments.text("--out");
    const Stored stored = stored_from(command, arguments, report);
    const std::string page = make_page({&stored, 1}, arguments.catalog().folder);
    if (command.keeps == Keeps::growing_result && !arguments.has("--force")) set_aside_other_subject(folder, stored);
    write_whole(folder / "result.h5", to_hdf5(stored));
    fs::remove(folder / "report.html");  // an older page must not outlive its result
    write_whole(folder / "report.html", page);
    report.text +=
        fmt::format("\nWrote {} and {}\n", (folder / "result.h5").string(), (folder / "report.html").string());
  }
  for (const auto& [path, content] : report.files) write_whole(path, content);
  if (!arguments.has("--csv")) return arguments.has("--json") ? to_json(report.data) : printable(report.text);
  for (Sheet& sheet : sheets_of(report.data)) report.sheets.push_back(std::move(sheet));
  return to_csv(sheet_named(report.sheets, arguments.text("--csv")));
}

}  // namespace fabrisim
