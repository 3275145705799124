#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <filesystem>

#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

using Cells = std::vector<std::string>;

Cells cells_of(std::string_view line, const std::string& separator) {
  const std::string text = lower(line);
  Cells cells;
  for (const std::string& cell : boost::tokenizer(text, boost::escaped_list_separator<char>("", separator, "\"")))
    cells.emplace_back(trim(cell));
  return cells;
}

/// Passes over comments, but not over a row that starts with a spreadsheet's error.
bool next_row(LineReader& lines) {
  while (lines.next()) {
    const std::string_view first = lines.line().substr(0, lines.line().find_first_of(",;\t "));
    if (!first.starts_with('#') || first == "#N/A" ||
        (first.size() > 2 && first.find_first_of("!?") == first.size() - 1))
      return true;
  }
  return false;
}

/// The least and the most over ranks are passed over.
std::size_t column_in(std::string_view unit, const Cells& names, const LineReader& lines) {
  const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
    return name.find(unit) != std::string::npos && !name.starts_with("min") && !name.starts_with("max");
  });
  if (found == names.end())
    lines.refuse("no column is in {}; the first line must name them, as in `size (bytes),time (seconds)`", unit);
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

std::vector<Curve> read_csv(const std::string& path, const std::string& benchmark) {
  const std::string stem = std::filesystem::path(path).stem();
  std::optional<Curve> curve = curve_named(benchmark.empty() ? stem.substr(stem.find_last_of("_-") + 1) : benchmark);
  LineReader lines(path, LineReader::Comments::keep);
  if (!curve || curve->is_stream())
    throw InputError("{}: say in a manifest which timed `benchmark` this is, such as pingpong or allreduce", path);
  const std::string heading(next_row(lines) ? lines.line() : "");
  const std::size_t first_mark = heading.find_first_of(",;\t");
  const std::string separator = first_mark == std::string::npos ? "," : heading.substr(first_mark, 1);
  const Cells names = cells_of(heading, separator);
  const std::size_t size = column_in("(bytes)", names, lines);
  const std::size_t time = column_in("(seconds)", names, lines);
  while (next_row(lines)) {
    const Cells cells = cells_of(lines.line(), separator);
    if (join(cells, "").empty()) continue;
    if (cells.size() != names.size())
      lines.refuse("{} cells under {} names; is there a comma within a number?", cells.size(), names.size());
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
