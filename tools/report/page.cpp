#include "tools/report/page.hpp"

#include "sim/files.hpp"
#include "tools/report/difference.hpp"
#include "tools/report/views.hpp"

namespace fabrisim {
namespace {

Value table_of(const Sheet& sheet) {
  Value::List columns;
  for (const Column& column : sheet.columns) {
    Value::List cells;
    for (std::size_t row = 0; row < column.size(); ++row) cells.push_back(column.cell(row));
    columns.emplace_back(Object{{"name", column.name}, {"unit", column.unit()}, {"cells", cells}});
  }
  return columns;
}

Value document_of(const Stored& result) {
  Object tables;
  for (const Sheet& sheet : sheets_of(result.summary)) tables.push_back({sheet.name, table_of(sheet)});
  Object document{{"command", result.command}, {"version", result.version}, {"summary", result.summary}};
  if (is_run(result)) {
    for (const char* const name : {"timeline", "latency"})
      tables.push_back({name, table_of(sheet_named(result.sheets, name))});
    const auto legend = result.scenario.find("sketch");
    document.push_back({"run", Object{{"traffic", traffic_views(result)},
                                      {"fabric", fabric_view(result)},
                                      {"ranks", ranks_view(result)},
                                      {"legend", legend == result.scenario.end() ? "" : legend->second}}});
  }
  document.push_back({"tables", tables});
  return document;
}

}  // namespace

void require_page_frame(const std::filesystem::path& data) {
  if (exists(data / "page.html")) return;
  throw std::runtime_error(
      "pages need ECharts, which this build lacks; configure it again with npm installed, or with "
      "-DFABRISIM_CHARTS=/path/to/echarts.min.js");
}

std::string make_page(std::span<const Stored> results, const std::filesystem::path& data) {
  require_page_frame(data);
  Value::List documents;
  for (const Stored& result : results) documents.push_back(document_of(result));
  const bool two_runs = results.size() == 2 && is_run(results[0]) && is_run(results[1]);
  const Value content = Object{{"documents", documents},
                               {"difference", two_runs ? Value(difference(results[0], results[1]).data) : Value()}};
  // Within a script element, only a `<` can end the data.
  std::string escaped;
  for (const char letter : to_json(content, JsonStyle::compact))
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  constexpr std::string_view slot = "FABRISIM_DATA";
  std::string page = read_bytes(data / "page.html");
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace fabrisim
