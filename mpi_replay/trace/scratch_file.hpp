#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/pinned.hpp"

namespace fabrisim {

/// A temporary file with no name, which goes away however the program ends. Bytes never written read as zeros.
class ScratchFile : public Pinned {
 public:
  ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile(ScratchFile&&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ScratchFile& operator=(ScratchFile&&) = delete;
  ~ScratchFile() override;

  /// Sets aside `bytes` at the end of the file, and returns their offset.
  std::int64_t reserve(std::int64_t bytes) { return std::exchange(end_, end_ + bytes); }
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;
  void read(std::int64_t offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_ = -1;
  std::int64_t end_ = 0;
};

/// A growing array of fixed-size records in a scratch file, which many such arrays share. It is stored in extents that
/// each double the last, so only a few offsets are kept in memory.
class FileArray {
 public:
  FileArray(std::int64_t record_bytes, std::int64_t first_extent) : record_bytes_(record_bytes), first_(first_extent) {}

  /// Makes room for the records before `end`.
  void grow_to(ScratchFile& file, std::int64_t end);
  [[nodiscard]] std::int64_t offset_of(std::int64_t index) const;
  void write(ScratchFile& file, std::int64_t index, std::span<const std::byte> records);
  void read(const ScratchFile& file, std::int64_t index, std::span<std::byte> records) const;

 private:
  [[nodiscard]] std::size_t extent_of(std::int64_t index) const;
  [[nodiscard]] std::int64_t start_of(std::size_t extent) const { return first_ * ((std::int64_t{1} << extent) - 1); }
  template <class Byte, class Move>
  void by_extent(std::int64_t index, std::span<Byte> records, Move move) const;

  std::int64_t record_bytes_;
  std::int64_t first_;
  std::vector<std::int64_t> extents_;
};

}  // namespace fabrisim
