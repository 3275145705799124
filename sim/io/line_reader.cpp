#include "sim/io/line_reader.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "sim/io/files.hpp"
#include "sim/io/format_names.hpp"
#include "sim/io/text_file.hpp"
#include "sim/text.hpp"

namespace fabrisim {

namespace {

constexpr std::size_t longest_line = std::size_t{1} << 26U;

/// Without the colour codes of a terminal's log, and with plain spaces for the no-break ones of a web page.
std::string as_typed(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    std::size_t length = 1;
    if (line.starts_with("\x1b[")) {
      length = std::min(line.find_first_not_of("0123456789;?", 2), line.size() - 1) + 1;
    } else if (line.starts_with("\u00a0")) {
      length = 2;
      plain += ' ';
    } else {
      plain += line.front();
    }
    line.remove_prefix(length);
  }
  return plain;
}

}  // namespace

LineReader::LineReader(std::string path, Comments comments)
    : path_(std::move(path)), comments_(comments), file_(path_, std::ios::binary) {
  if (!file_ || std::filesystem::is_directory(path_)) throw InputError("{}: cannot read this file", path_);
  note_read(path_);
  buffer_.resize(3);
  buffer_.resize(static_cast<std::size_t>(file_.read(buffer_.data(), 3).gcount()));
  // Traces are too large to hold, but no tracer writes a byte-order mark.
  if (!has_byte_order_mark(buffer_)) {
    read_more();
    return;
  }
  buffer_ = read_text(path_);
  file_.setstate(std::ios::eofbit);
}

bool LineReader::read_more() {
  if (file_.eof()) return false;
  buffer_.erase(0, std::exchange(used_, 0));
  const std::size_t held = buffer_.size();
  if (held > longest_line) refuse("the next line is past the limit of 64 MiB");
  buffer_.resize(held + std::max<std::size_t>(held, 8192));
  file_.read(buffer_.data() + held, static_cast<std::streamsize>(buffer_.size() - held));
  buffer_.resize(held + static_cast<std::size_t>(file_.gcount()));
  if (file_.bad()) refuse("reading failed");
  if (buffer_.find('\0') != std::string::npos) refuse_binary(path_);
  is_plain_ = buffer_.find('\x1b') == std::string::npos && buffer_.find('\xc2') == std::string::npos;
  // A bare CR ends a line too.
  for (std::size_t at = buffer_.find('\r'); at != std::string::npos; at = buffer_.find('\r', at + 1)) {
    if ((at + 1 < buffer_.size() ? buffer_[at + 1] : file_.peek()) != '\n') buffer_[at] = '\n';
  }
  return true;
}

bool LineReader::next() {
  while (true) {
    std::size_t end = buffer_.find('\n', used_);
    while (end == std::string::npos && read_more()) end = buffer_.find('\n');
    is_unfinished_ = end == std::string::npos;
    if (used_ >= buffer_.size()) return false;
    end = std::min(end, buffer_.size());
    line_ = std::string_view(buffer_).substr(used_, end - used_);
    if (!is_plain_) line_ = cleaned_ = as_typed(line_);
    line_ = trim(line_);
    used_ = end + 1;
    ++number_;
    if (!line_.empty() && (comments_ == Comments::keep || !line_.starts_with('#'))) return true;
  }
}

std::string LineReader::place() const { return fmt::format("{}:{}", path_, number_); }

}  // namespace fabrisim
