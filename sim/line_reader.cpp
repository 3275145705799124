#include "sim/line_reader.hpp"

#include <filesystem>

#include "sim/text.hpp"

namespace fabrisim {

LineReader::LineReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_ || std::filesystem::is_directory(path_)) throw InputError("{}: cannot read this file", path_);
}

bool LineReader::next() {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (std::getline(file_, buffer_)) {
    ++number_;
    line_ = buffer_;
    if (line_.starts_with(byte_order_mark)) line_.remove_prefix(byte_order_mark.size());
    line_ = trim(line_);
    if (line_.find('\0') != std::string_view::npos) refuse("this is UTF-16 or binary data; save the file as UTF-8");
    if (line_.find('\r') != std::string_view::npos) refuse("lines end in a bare CR; save the file with LF or CRLF");
    if (!line_.empty() && !line_.starts_with('#')) return true;
  }
  if (file_.bad()) refuse("reading failed");
  return false;
}

std::string LineReader::place() const { return fmt::format("{}:{}", path_, number_); }

}  // namespace fabrisim
