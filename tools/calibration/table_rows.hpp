#pragma once

#include "sim/io/line_reader.hpp"
#include "tools/calibration/measurements.hpp"

namespace fabrisim {

/// The rows under one line of columns' names. A job's other output may lie among them and after them, so a line counts
/// only if it has the table's shape.
class TableRows {
 public:
  using Words = std::vector<std::string_view>;

  /// Nothing unless these lower-case words name the columns of OSU or IMB. Tells the curve what they show of its tool.
  static std::optional<TableRows> under(const Words& names, Curve& curve);

  /// Adds the line's point to the curve, if it has one.
  void read(Words words, Curve& curve, const LineReader& lines, const Warn& warn);
  /// After a size's last row.
  void end(const LineReader& lines, const Warn& warn);

 private:
  /// Nothing if the words are no row of this table.
  [[nodiscard]] std::optional<std::pair<Bytes, double>> point_in(const Words& words, const Curve& curve,
                                                                 bool is_unfinished) const;
  /// IMB's `-multi 1` prints a row for each group. Returns what `-multi 0` would, with the last of them.
  std::optional<double> over_groups(double seconds, const Curve& curve);

  std::size_t column_ = 0;
  /// 0 until OSU's first row shows it.
  std::size_t columns_ = 0;
  bool has_sizes_ = true;
  bool has_groups_ = false;
  bool counts_messages_ = false;
  bool has_fallen_ = false;
  Bytes groups_size_;
  std::vector<double> by_group_;
};

}  // namespace fabrisim
