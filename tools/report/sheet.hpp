#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "tools/report/json.hpp"

namespace fabrisim {

/// A named column of a Sheet. All its values have one type. Copies share them, since there may be millions.
class Column {
 public:
  using Integers = std::vector<std::int64_t>;
  using Counts = std::vector<std::uint64_t>;
  /// NaN stands for a missing value.
  using Reals = std::vector<double>;
  using Texts = std::vector<std::string>;
  using Values = std::variant<Integers, Counts, Reals, Texts>;

  Column(std::string its_name, Values values)
      : name(std::move(its_name)), values_(std::make_shared<const Values>(std::move(values))) {}

  [[nodiscard]] const Values& values() const { return *values_; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Json cell(std::size_t row) const;
  /// The unit that the name's ending implies, such as "s" for `time_s`. It is "1" for a pure number, and empty for
  /// text.
  [[nodiscard]] std::string unit() const;

  std::string name;

 private:
  std::shared_ptr<const Values> values_;
};

/// A table of data, stored by columns. It becomes a group of result.h5, or a CSV file.
struct Sheet {
  std::string name;
  std::vector<Column> columns{};

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
  [[nodiscard]] bool has(std::string_view column) const;
  // These throw InputError for a column that is missing, or of another type.
  [[nodiscard]] Column::Reals numbers(std::string_view column) const;
  [[nodiscard]] const Column::Texts& texts(std::string_view column) const;

  template <class Rows, class Get>
  Sheet& add(std::string column, const Rows& all, Get get) {
    std::vector<decltype(plain(get(*all.begin())))> values;
    values.reserve(all.size());
    for (const auto& row : all) values.push_back(plain(get(row)));
    columns.emplace_back(std::move(column), std::move(values));
    return *this;
  }

 private:
  static std::int64_t plain(std::integral auto number) { return static_cast<std::int64_t>(number); }
  static std::uint64_t plain(Bytes bytes) { return static_cast<std::uint64_t>(bytes.count()); }
  static double plain(Time time) { return to_seconds(time); }
  static double plain(double number) { return number; }
  static std::string plain(std::string_view text) { return std::string(text); }
};

/// Throws InputError if there is none of that name.
const Sheet& sheet_named(const std::vector<Sheet>& sheets, std::string_view name);

/// Turns a command's JSON into tables: one for each list of objects, named by its dotted path, and last `summary` with
/// every other value.
std::vector<Sheet> sheets_of(const Json& data);

/// RFC 4180. A text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string to_csv(const Sheet& sheet);

/// The table of that name, among the `sheets` and those of the JSON.
std::string csv_of(const Json& data, std::vector<Sheet> sheets, std::string_view name);

}  // namespace fabrisim
