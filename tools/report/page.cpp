#include "tools/report/page.hpp"

#include "sim/io/files.hpp"
#include "tools/report/changed_settings.hpp"
#include "tools/report/difference.hpp"
#include "tools/report/fabric_view.hpp"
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

Value document_of(const Stored& result, const std::string& name) {
  Object tables;
  for (const Sheet& sheet : sheets_of(result.summary)) tables.push_back({sheet.name, table_of(sheet)});
  Object options;
  for (const auto& [option, values] : options_of(result)) options.push_back({option, values});
  Object document{{"name", name},
                  {"command", result.command},
                  {"version", result.version},
                  {"options", options},
                  {"summary", result.summary}};
  if (is_run(result)) {
    for (const char* const table : {"timeline", "latency"})
      tables.push_back({table, table_of(sheet_named(result.sheets, table))});
    const auto legend = result.scenario.find("sketch");
    document.push_back({"run", Object{{"traffic", traffic_views(result)},
                                      {"fabric", fabric_view(result)},
                                      {"ranks", ranks_view(result)},
                                      {"legend", legend == result.scenario.end() ? "" : legend->second}}});
  }
  document.push_back({"tables", tables});
  return document;
}

/// What a page says of two results together; null if they are of different commands.
Value difference_of(const Stored& first, const Stored& second) {
  if (!same_command(first, second)) return {};
  Value::List changes;
  for (const auto& [name, values] : changed_settings(first, second))
    changes.emplace_back(Value::List{name, values[0], values[1]});
  return Object{{"changed", changes},
                {"verdict", is_run(first) ? Value(difference(first, second).data)["verdict"] : Value()}};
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
  const bool is_pair = results.size() == 2;
  const auto names = is_pair ? names_by_difference(results[0], results[1]) : std::array<std::string, 2>();
  for (std::size_t i = 0; i < results.size(); ++i) documents.push_back(document_of(results[i], names.at(i)));
  const Value content =
      Object{{"documents", documents}, {"difference", is_pair ? difference_of(results[0], results[1]) : Value()}};
  // Within a script element, only a `<` can end the data.
  std::string escaped;
  for (const char letter : to_json(content, JsonStyle::compact))
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  constexpr std::string_view slot = "FABRISIM_DATA";
  std::string page = read_bytes(data / "page.html");
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace fabrisim
