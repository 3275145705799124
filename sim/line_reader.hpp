#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "sim/error.hpp"

namespace fabrisim {

/// Streams the lines of a UTF-8 text file, trimmed, without blank lines and lines that start with `#`.
class LineReader {
 public:
  explicit LineReader(std::string path);

  /// Moves to the next line; false at the end.
  bool next();
  [[nodiscard]] std::string_view line() const { return line_; }
  /// As "file.txt:12".
  [[nodiscard]] std::string place() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    throw InputError("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  std::string path_;
  std::ifstream file_;
  std::string buffer_;
  std::string_view line_;
  std::int64_t number_ = 0;
};

}  // namespace fabrisim
