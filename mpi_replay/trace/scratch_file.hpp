#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/engine.hpp"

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

  /// Returns the offset of that much room.
  std::int64_t reserve(std::int64_t bytes) { return std::exchange(end_, end_ + bytes); }
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;
  void read(std::int64_t offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_ = -1;
  std::int64_t end_ = 0;
};

/// An array in a scratch file that grows beside others. Each extent doubles the last, so its index stays tiny.
class Shelf {
 public:
  Shelf(std::int64_t record_bytes, std::int64_t first_extent) : record_bytes_(record_bytes), first_(first_extent) {}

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
