#include "tools/report/page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "sim/io/files.hpp"
#include "tools/report/changed_settings.hpp"
#include "tools/report/difference.hpp"
#include "tools/report/fabric_view.hpp"
#include "tools/report/views.hpp"

namespace fabrisim {
namespace {

Json table_of(const Sheet& sheet) {
  Json::array_t columns;
  for (const Column& column : sheet.columns) {
    Json::array_t cells;
    for (std::size_t row = 0; row < column.size(); ++row) cells.push_back(column.cell(row));
    columns.push_back({{"name", column.name}, {"unit", column.unit()}, {"cells", cells}});
  }
  return columns;
}

Json document_of(const Stored& result, const std::string& name) {
  Json tables = Json::object();
  for (const Sheet& sheet : sheets_of(result.summary)) tables[sheet.name] = table_of(sheet);
  Json options = Json::object();
  for (const auto& [option, values] : options_of(result)) options[option] = values;
  Json document{{"name", name},       {"command", result.command}, {"version", result.version},
                {"options", options}, {"summary", result.summary}, {"tables", std::move(tables)}};
  if (!is_run(result)) return document;
  for (const char* const table : {"timeline", "latency"})
    document["tables"][table] = table_of(sheet_named(result.sheets, table));
  // The large views go into keys that exist, since an object that grows copies all that it holds.
  const auto legend = result.scenario.find("sketch");
  Json& run = document["run"] = {{"traffic", nullptr},
                                 {"fabric", nullptr},
                                 {"ranks", ranks_view(result)},
                                 {"legend", legend == result.scenario.end() ? "" : legend->second}};
  run["traffic"] = traffic_views(result);
  run["fabric"] = fabric_view(result);
  return document;
}

/// What a page says of two results together; null if they are of different commands.
Json difference_of(const Stored& first, const Stored& second) {
  if (!same_command(first, second)) return {};
  Json::array_t changes;
  for (const auto& [name, values] : changed_settings(first, second))
    changes.emplace_back(Json::array_t{name, values[0], values[1]});
  return Json{{"changed", changes},
              {"verdict", is_run(first) ? json_field(difference(first, second).data, "verdict") : Json()}};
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
  Json::array_t documents;
  const bool is_pair = results.size() == 2;
  const auto names = is_pair ? names_by_difference(results[0], results[1]) : std::array<std::string, 2>();
  for (std::size_t i = 0; i < results.size(); ++i) documents.push_back(document_of(results[i], names.at(i)));
  const Json content{{"difference", is_pair ? difference_of(results[0], results[1]) : Json()},
                     {"documents", std::move(documents)}};
  // Within a script element, only a `<` can end the data.
  const std::string escaped = boost::replace_all_copy(dump_json(content, JsonStyle::compact), "<", "\\u003c");
  constexpr std::string_view slot = "FABRISIM_DATA";
  std::string page = read_bytes(data / "page.html");
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace fabrisim
