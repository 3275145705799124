#include "mpi_replay/trace/scratch_file.hpp"

#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace fabrisim {
namespace {

[[noreturn]] void fail(const char* action) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          std::string("cannot ") + action + " the prepared trace; set TMPDIR to a folder with room");
}

}  // namespace

ScratchFile::ScratchFile() {
  std::error_code fault;
  std::string name = std::filesystem::temp_directory_path(fault) / "fabrisim-XXXXXX";
  errno = fault.value();
  if (!fault) descriptor_ = mkstemp(name.data());
  if (descriptor_ < 0) fail("create");
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (done <= 0) fail("write");
    bytes = bytes.subspan(static_cast<std::size_t>(done));
    offset += done;
  }
}

void ScratchFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0) fail("read");
    if (done == 0) break;
    bytes = bytes.subspan(static_cast<std::size_t>(done));
    offset += done;
  }
  std::fill(bytes.begin(), bytes.end(), std::byte{0});
}

std::size_t FileArray::extent_of(std::int64_t index) const {
  return static_cast<std::size_t>(63 - std::countl_zero(static_cast<std::uint64_t>(index / first_ + 1)));
}

void FileArray::grow_to(ScratchFile& file, std::int64_t end) {
  while (start_of(extents_.size()) < end) extents_.push_back(file.reserve((first_ << extents_.size()) * record_bytes_));
}

std::int64_t FileArray::offset_of(std::int64_t index) const {
  const std::size_t extent = extent_of(index);
  return extents_[extent] + (index - start_of(extent)) * record_bytes_;
}

template <class Byte, class Move>
void FileArray::by_extent(std::int64_t index, std::span<Byte> records, Move move) const {
  while (!records.empty()) {
    const std::int64_t room = start_of(extent_of(index) + 1) - index;
    const std::size_t bytes = std::min(records.size(), static_cast<std::size_t>(room * record_bytes_));
    move(offset_of(index), records.first(bytes));
    records = records.subspan(bytes);
    index += room;
  }
}

void FileArray::write(ScratchFile& file, std::int64_t index, std::span<const std::byte> records) {
  grow_to(file, index + std::ssize(records) / record_bytes_);
  by_extent(index, records, [&](std::int64_t offset, auto bytes) { file.write(offset, bytes); });
}

void FileArray::read(const ScratchFile& file, std::int64_t index, std::span<std::byte> records) const {
  by_extent(index, records, [&](std::int64_t offset, auto bytes) { file.read(offset, bytes); });
}

}  // namespace fabrisim
