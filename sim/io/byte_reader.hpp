#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "sim/units/units.hpp"

struct gzFile_s;

namespace fabrisim {

/// Reads a file piece by piece, and unpacks it on the way if it is gzipped. A damaged archive, or a file past the
/// limits, throws an InputError without the file's name, which the caller adds.
class ByteReader {
 public:
  /// After unpacking.
  static constexpr Bytes file_limit = mebibytes(16'384);
  /// Real traces unpack to some 20 times their size, and a file that is made to waste time to 1,000 times.
  static constexpr std::int64_t ratio_limit = 400;

  explicit ByteReader(const std::filesystem::path& path);

  /// The next bytes, which stay valid until the next call. There are fewer than `count` only at the end of the file.
  std::string_view read(std::size_t count);
  /// How many have been read.
  [[nodiscard]] Bytes offset() const { return offset_; }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  Bytes offset_;
};

/// The first 64 KiB of a file, unpacked, to tell its format by. Empty if they cannot be read.
std::string unpacked_head(const std::filesystem::path& path);

}  // namespace fabrisim
