#include "tools/report/sheet.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/error.hpp"
#include "sim/settings/named.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::string as_text(const Value& value) {
  if (const auto* const text = std::get_if<std::string>(&value.content())) return *text;
  if (value.is_null()) return "";
  if (!std::holds_alternative<Value::List>(value.content())) return std::string(trim(to_json(value)));
  std::vector<std::string> items;
  for (const Value& item : value.list()) items.push_back(as_text(item));
  return join(items, "; ");
}

bool is_list_of_objects(const Value& value) {
  return !value.list().empty() && std::holds_alternative<Object>(value.list().front().content());
}

void flatten(const Value& value, const std::string& name, Object& leaves) {
  if (!std::holds_alternative<Object>(value.content())) leaves.push_back({name, value});
  for (const auto& [key, member] : value.members())
    flatten(member, name.empty() ? key : fmt::format("{}.{}", name, key), leaves);
}

Column column_of(const std::string& name, const Value::List& cells) {
  const auto all = [&](auto test) { return std::all_of(cells.begin(), cells.end(), test); };
  Sheet sheet;
  if (all([](const Value& cell) { return std::holds_alternative<std::int64_t>(cell.content()); })) {
    sheet.add(name, cells, [](const Value& cell) { return std::get<std::int64_t>(cell.content()); });
  } else if (all([](const Value& cell) { return cell.is_null() || !std::isnan(cell.number()); })) {
    sheet.add(name, cells, [](const Value& cell) { return cell.number(); });
  } else {
    sheet.add(name, cells, as_text);
  }
  return sheet.columns.front();
}

Sheet sheet_of(const std::string& name, const Value::List& rows) {
  std::vector<std::pair<std::string, Value::List>> columns;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Object leaves;
    flatten(rows[row], "", leaves);
    for (const Value::Member& leaf : leaves) {
      auto found =
          std::find_if(columns.begin(), columns.end(), [&](const auto& column) { return column.first == leaf.name; });
      if (found == columns.end()) found = columns.insert(found, {leaf.name, Value::List(rows.size())});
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
  return std::visit([](const auto& all) { return all.size(); }, values);
}

Value Column::cell(std::size_t row) const {
  const Value value = std::visit([&](const auto& all) { return Value(all[row]); }, values);
  return std::holds_alternative<Reals>(values) && std::isnan(value.number()) ? Value() : value;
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
  return std::holds_alternative<Texts>(values) ? "" : "1";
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
  return std::visit(widen, item_named(columns, column, "column").values);
}

const Column::Texts& Sheet::texts(std::string_view column) const {
  const auto* const all = std::get_if<Column::Texts>(&item_named(columns, column, "column").values);
  if (all == nullptr) throw InputError("/{}/{} does not hold text", name, column);
  return *all;
}

const Sheet& sheet_named(const std::vector<Sheet>& sheets, std::string_view name) {
  return item_named(sheets, name, "table");
}

std::vector<Sheet> sheets_of(const Value& data) {
  Object leaves;
  flatten(data, "", leaves);
  std::vector<Sheet> sheets;
  for (const auto& [name, value] : leaves) {
    if (is_list_of_objects(value)) sheets.push_back(sheet_of(name, value.list()));
  }
  std::erase_if(leaves, [](const Value::Member& leaf) { return is_list_of_objects(leaf.value); });
  sheets.push_back({"summary"});
  sheets.back()
      .add("name", leaves, [](const Value::Member& leaf) { return leaf.name; })
      .add("value", leaves, [](const Value::Member& leaf) { return as_text(leaf.value); });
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
    add_line([&](const Column& column) { return std::visit(cell, column.values); });
  }
  return text;
}

}  // namespace fabrisim
