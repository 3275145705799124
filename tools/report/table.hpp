#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabrisim {

/// Rows of text in aligned columns.
class Table {
 public:
  /// `alignment` has one letter for each column: `l` for left or `r` for right.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  Table& row(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;
  /// The table after a blank line and a title, or nothing if it has no rows.
  [[nodiscard]] std::string section(std::string_view title) const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// A section of sentences, wrapped to a terminal's width.
std::string bullets(std::string_view title, const std::vector<std::string>& sentences);
/// Like `bullets`, without a title or bullet marks.
std::string paragraphs(const std::vector<std::string>& sentences);

std::string percent(double share);

}  // namespace fabrisim
