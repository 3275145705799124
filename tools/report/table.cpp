#include "tools/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/text.hpp"

namespace fabrisim {

Table& Table::row(std::vector<std::string> cells) {
  rows_.push_back(std::move(cells));
  return *this;
}

std::string Table::text() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& cells : rows_) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths.at(i) = std::max(widths.at(i), cells[i].size());
  }
  std::string text;
  for (const auto& cells : rows_) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text += alignment_[i] == 'l' ? fmt::format("  {:<{}}", cells[i], widths[i])
                                   : fmt::format("  {:>{}}", cells[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string Table::section(std::string_view title) const {
  return rows_.empty() ? "" : fmt::format("\n{}\n{}", title, text());
}

namespace {

Table wrapped(const std::vector<std::string>& sentences, const std::string& mark) {
  Table table("l");
  for (const std::string& sentence : sentences) {
    std::string line = mark;
    for (const std::string_view word : split(sentence, " ")) {
      if (line.size() + word.size() > 96) table.row({std::exchange(line, std::string(mark.size(), ' '))});
      line.append(line.empty() ? "" : " ").append(word);
    }
    table.row({line});
  }
  return table;
}

}  // namespace

std::string bullets(std::string_view title, const std::vector<std::string>& sentences) {
  return wrapped(sentences, "-").section(title);
}

std::string paragraphs(const std::vector<std::string>& sentences) { return wrapped(sentences, "").text(); }

std::string percent(double share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

}  // namespace fabrisim
