#pragma once

#include <string>
#include <string_view>

#include "sim/error.hpp"

/// Names the format of a file that a reader could not take, since that says more than the reader's own complaint.
namespace fabrisim {

inline constexpr std::string_view shell_script_format = "a shell script";

/// Such as "a gzip archive", from how the file starts or else from its name. Empty if it is nothing well known.
std::string_view format_name(const std::string& path);

/// Throws InputError if the format is well known. `wanted` is such as "a trace".
void refuse_known_format(const std::string& path, std::string_view wanted);

/// Runs `read`. If that fails on a file of a well-known format, the error names the format instead.
template <class Read>
auto naming_other_formats(const std::string& path, std::string_view wanted, Read read) {
  try {
    return read();
  } catch (const InputError&) {
    refuse_known_format(path, wanted);
    throw;
  }
}

/// For a file that should be text, and holds a zero byte.
[[noreturn]] void refuse_binary(const std::string& path);

}  // namespace fabrisim
