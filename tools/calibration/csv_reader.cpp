#include <algorithm>
#include <cmath>
#include <filesystem>

#include "sim/text.hpp"
#include "tools/calibration/csv_rows.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

/// The least and the most over ranks are passed over.
std::size_t column_in(std::string_view unit, const CsvRows& rows) {
  const std::vector<std::string>& names = rows.names();
  const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
    return name.find(unit) != std::string::npos && !name.starts_with("min") && !name.starts_with("max");
  });
  if (found == names.end())
    rows.lines().refuse("no column is in {}; the first line must name them, as in `size (bytes),time (seconds)`", unit);
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

std::vector<Curve> read_csv(const std::string& path, const std::string& benchmark) {
  const std::string stem = std::filesystem::path(path).stem();
  std::optional<Curve> curve = curve_named(benchmark.empty() ? stem.substr(stem.find_last_of("_-") + 1) : benchmark);
  CsvRows rows(path);
  if (!curve || curve->is_stream())
    throw InputError(
        "{}: its first row has no column `benchmark`, as that of a tidy table has. Remove any rows above the columns' "
        "names, or say in a manifest which timed `benchmark` this is, such as pingpong or allreduce",
        path);
  const std::size_t size = column_in("(bytes)", rows);
  const std::size_t time = column_in("(seconds)", rows);
  while (rows.next()) {
    const std::vector<std::string>& cells = rows.cells();
    const LineReader& lines = rows.lines();
    const double bytes = to_real(cells[size]).value_or(-1);
    if (bytes < 0 || bytes > size_limit.real() || bytes != std::floor(bytes))
      lines.refuse("'{:.20}' is not a whole number of bytes", cells[size]);
    const double seconds = to_real(cells[time]).value_or(0);
    const bool is_thousands = cells[time].starts_with('0') && seconds >= 1;  // the end of a size such as 1,024
    if (seconds <= 0 || seconds > 1e6 || is_thousands)
      lines.refuse("'{:.20}' is not a time in seconds, with a decimal point and no commas", cells[time]);
    if (!curve->points.emplace(Bytes(std::llround(bytes)), seconds).second)
      lines.refuse("the size {} is given twice", cells[size]);
  }
  return {*curve};
}

}  // namespace fabrisim
