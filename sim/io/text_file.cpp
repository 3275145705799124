#include "sim/io/text_file.hpp"

#include <boost/locale/encoding.hpp>

#include "sim/io/files.hpp"
#include "sim/io/format_names.hpp"

namespace fabrisim {

std::string read_text(const std::string& path, Bytes limit) {
  std::string text = read_bytes(path, limit);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    text = boost::locale::conv::to_utf<char>(text, "UTF-16");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) refuse_binary(path);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace fabrisim
