#include "tools/report/sheet.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/error.hpp"
#include "sim/settings/named.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::string as_text(const Json& value) {
  if (value.is_string()) return json_text(value);
  if (value.is_null()) return "";
  if (!value.is_array()) return std::string(trim(dump_json(value)));
  std::vector<std::string> items;
  for (const Json& item : json_list(value)) items.push_back(as_text(item));
  return join(items, "; ");
}

bool is_list_of_objects(const Json& value) { return value.is_array() && !value.empty() && value.front().is_object(); }

/// A value that is not an object, under the dotted path that leads to it.
struct Leaf {
  std::string name;
  Json value;
};

void flatten(const Json& value, const std::string& name, std::vector<Leaf>& leaves) {
  if (!value.is_object()) leaves.push_back(Leaf{name, value});
  for (const auto& [key, member] : json_members(value))
    flatten(member, name.empty() ? key : fmt::format("{}.{}", name, key), leaves);
}

Column column_of(const std::string& name, const Json::array_t& cells) {
  const auto all = [&](auto test) { return std::all_of(cells.begin(), cells.end(), test); };
  Sheet sheet;
  if (all([](const Json& cell) { return cell.is_number_integer(); })) {
    sheet.add(name, cells, [](const Json& cell) { return cell.get<std::int64_t>(); });
  } else if (all([](const Json& cell) { return cell.is_null() || !std::isnan(json_number(cell)); })) {
    sheet.add(name, cells, [](const Json& cell) { return json_number(cell); });
  } else {
    sheet.add(name, cells, as_text);
  }
  return sheet.columns.front();
}

Sheet sheet_of(const std::string& name, const Json::array_t& rows) {
  std::vector<std::pair<std::string, Json::array_t>> columns;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<Leaf> leaves;
    flatten(rows[row], "", leaves);
    for (const Leaf& leaf : leaves) {
      auto found =
          std::find_if(columns.begin(), columns.end(), [&](const auto& column) { return column.first == leaf.name; });
      if (found == columns.end()) found = columns.insert(found, {leaf.name, Json::array_t(rows.size())});
      found->second[row] = leaf.value;
    }
  }
  Sheet sheet{name};
  for (const auto& [key, cells] : columns) sheet.columns.push_back(column_of(key, cells));
  return sheet;
}

std::string csv_text(std::string text) {
  const std::string_view start = trim(text);
  if (!to_real(text) && (start.find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0)) text.insert(0, "'");
  if (text.find_first_of("\",;\r\n\t") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

template <class Items>
const auto& item_named(const Items& items, std::string_view name, std::string_view noun) {
  const auto is_it = [&](const auto& item) { return item.name == name; };
  const auto exact = std::find_if(items.begin(), items.end(), is_it);
  return exact != items.end() ? *exact : at_place(noun, [&]() -> const auto& { return entry_named(items, name); });
}

}  // namespace

std::size_t Column::size() const {
  return std::visit([](const auto& all) { return all.size(); }, values());
}

Json Column::cell(std::size_t row) const {
  Json value = std::visit([&](const auto& all) { return Json(all[row]); }, values());
  if (std::holds_alternative<Reals>(values()) && std::isnan(json_number(value))) return nullptr;
  return value;
}

std::string Column::unit() const {
  const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
  for (const std::string_view part : {std::string_view(name), stem}) {
    if (part.ends_with("bytes_per_s")) return "B/s";
    if (part.ends_with("per_s")) return "1/s";
    if (part.ends_with("_s")) return "s";
    if (part.ends_with("bytes")) return "B";
    if (part.ends_with("_w")) return "W";
  }
  return std::holds_alternative<Texts>(values()) ? "" : "1";
}

bool Sheet::has(std::string_view column) const {
  return std::any_of(columns.begin(), columns.end(), [&](const Column& known) { return known.name == column; });
}

Column::Reals Sheet::numbers(std::string_view column) const {
  const auto widen = [&](const auto& all) -> Column::Reals {
    if constexpr (std::is_same_v<decltype(all), const Column::Texts&>) {
      throw InputError("/{}/{} does not hold numbers", name, column);
    } else {
      return {all.begin(), all.end()};
    }
  };
  return std::visit(widen, item_named(columns, column, "column").values());
}

const Column::Texts& Sheet::texts(std::string_view column) const {
  const auto* const all = std::get_if<Column::Texts>(&item_named(columns, column, "column").values());
  if (all == nullptr) throw InputError("/{}/{} does not hold text", name, column);
  return *all;
}

const Sheet& sheet_named(const std::vector<Sheet>& sheets, std::string_view name) {
  return item_named(sheets, name, "table");
}

std::vector<Sheet> sheets_of(const Json& data) {
  std::vector<Leaf> leaves;
  flatten(data, "", leaves);
  std::vector<Sheet> sheets;
  for (const auto& [name, value] : leaves) {
    if (is_list_of_objects(value)) sheets.push_back(sheet_of(name, json_list(value)));
  }
  std::erase_if(leaves, [](const Leaf& leaf) { return is_list_of_objects(leaf.value); });
  sheets.push_back({"summary"});
  sheets.back()
      .add("name", leaves, [](const Leaf& leaf) { return leaf.name; })
      .add("value", leaves, [](const Leaf& leaf) { return as_text(leaf.value); });
  return sheets;
}

std::string to_csv(const Sheet& sheet) {
  std::string text;
  const auto add_line = [&](auto cell_of) {
    for (const Column& column : sheet.columns)
      text.append(cell_of(column)).append(&column == &sheet.columns.back() ? "\r\n" : ",");
  };
  add_line([](const Column& column) { return csv_text(column.name); });
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    const auto cell = [row](const auto& all) -> std::string {
      if constexpr (std::is_same_v<decltype(all), const Column::Texts&>) {
        return csv_text(all[row]);
      } else {
        return std::isnan(static_cast<double>(all[row])) ? "" : fmt::to_string(all[row]);
      }
    };
    add_line([&](const Column& column) { return std::visit(cell, column.values()); });
  }
  return text;
}

std::string csv_of(const Json& data, std::vector<Sheet> sheets, std::string_view name) {
  for (Sheet& sheet : sheets_of(data)) sheets.push_back(std::move(sheet));
  return to_csv(sheet_named(sheets, name));
}

}  // namespace fabrisim
