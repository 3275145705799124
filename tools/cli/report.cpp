#include "tools/cli/command.hpp"
#include "tools/cli/replacing.hpp"
#include "tools/report/page.hpp"

namespace fabrisim {
namespace {

Report make_report(const Arguments& arguments) {
  std::vector<Stored> results{read_stored(arguments.text("RESULT"))};
  if (arguments.has("OTHER")) results.push_back(read_stored(arguments.text("OTHER")));
  if (arguments.has("--csv")) {
    if (arguments.has("OTHER") || arguments.has("-o"))
      throw InputError("--csv prints a table of one result; leave out OTHER and -o");
    return {Json(json_members(results[0].summary)), "", 0, results[0].sheets};
  }
  const std::string path = arguments.has("-o") ? arguments.text("-o") : "report.html";
  if (std::filesystem::path(path).extension() == ".h5") throw InputError("-o {}: name the page FILE.html", path);
  Report report{{{"page", path}}, fmt::format("Wrote {}\n", path)};
  report.files[path] = make_page(results, arguments.catalog().folder);
  return report;
}

}  // namespace

Command report_command() {
  return {"report",
          "Make the page of a stored result, or of two side by side",
          "report first/result.h5 second/result.h5 -o both.html",
          {{"RESULT", "", "A result.h5, or its folder", Option::Kind::required},
           {"OTHER", "", "A second one"},
           {"-o", "FILE", "The page; by default report.html"}},
          make_report,
          Keeps::nothing,
          {std::string(page_signature)}};
}

}  // namespace fabrisim
