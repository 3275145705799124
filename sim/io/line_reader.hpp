#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "sim/error.hpp"

namespace fabrisim {

/// Streams the lines of a text file, trimmed, without blank lines and, unless they are kept, lines that start with `#`.
class LineReader {
 public:
  enum class Comments : std::uint8_t { skip, keep };

  explicit LineReader(std::string path, Comments comments = Comments::skip);

  /// Moves to the next line; false at the end.
  bool next();
  [[nodiscard]] std::string_view line() const { return line_; }
  /// Whether the file ends within this line.
  [[nodiscard]] bool is_unfinished() const { return is_unfinished_; }
  /// As "file.txt:12".
  [[nodiscard]] std::string place() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    throw InputError("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  /// Returns false at the file's end.
  bool read_more();

  std::string path_;
  Comments comments_;
  std::ifstream file_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::string cleaned_;
  std::string_view line_;
  std::int64_t number_ = 0;
  bool is_unfinished_ = false;
  /// The buffer has nothing that `as_typed` would change.
  bool is_plain_ = false;
};

}  // namespace fabrisim
