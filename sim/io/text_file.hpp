#pragma once

#include <string>

#include "sim/units/units.hpp"

namespace fabrisim {

inline bool has_byte_order_mark(std::string_view start) {
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") || start.starts_with("\xef\xbb\xbf");
}

/// A whole text file as UTF-8 with plain line ends, whether it was saved so or as UTF-16, with a byte-order mark or
/// not.
std::string read_text(const std::string& path, Bytes limit = mebibytes(512));

}  // namespace fabrisim
