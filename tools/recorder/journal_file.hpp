#pragma once

#include <string>

namespace fabrisim::recorder {

/// A buffered file that keeps what it could not write, and tries again later.
class JournalFile {
 public:
  /// This and `save` say on stderr why they failed.
  bool create(const std::string& path);
  void save();

  [[nodiscard]] bool exists() const { return descriptor_ >= 0; }
  void append(const void* data, std::size_t bytes);
  /// Returns whether all is written.
  bool flush();

 private:
  static constexpr std::size_t block = std::size_t{1} << 16U;
  static constexpr std::size_t most_held = std::size_t{1} << 28U;

  std::string path_;
  std::string unwritten_;
  std::size_t length_ = 0;
  std::size_t flush_at_ = block;
  int descriptor_ = -1;
  int error_ = 0;
  bool has_given_up_ = false;
};

}  // namespace fabrisim::recorder
