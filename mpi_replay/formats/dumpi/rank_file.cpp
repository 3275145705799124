#include "mpi_replay/formats/dumpi/rank_file.hpp"

#include <algorithm>

#include "sim/error.hpp"
#include "sim/io/files.hpp"

namespace fabrisim::dumpi {
namespace {

constexpr std::uint64_t magic = 0xffaadd44554d5049;
constexpr std::int64_t index_bytes = 64;
enum IndexWord : std::uint8_t { type_table = 1, header = 4, body = 5, footer = 6 };
enum Mask : std::uint8_t { statuses = 0x03, cpu_times = 0x04, wall_times = 0x08, thread = 0x40, counters = 0x80 };

}  // namespace

std::span<const std::int64_t> Record::list(std::string_view field) const {
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    if (layout_->fields[i].name != field) continue;
    const std::size_t start = i == 0 ? 0 : ends_[i - 1];
    return std::span(values_).subspan(start, ends_[i] - start);
  }
  return {};
}

std::int64_t Record::get(std::string_view field) const {
  const auto values = list(field);
  if (values.empty()) throw InputError("{} lacks its {}", function().name, field);
  return values.front();
}

RankFile::RankFile(const std::filesystem::path& path) : file_(path, std::ios::binary | std::ios::ate) {
  if (!file_) throw InputError("the file is missing or cannot be read; copy the whole trace");
  note_read(path);
  size_ = file_.tellg();
  read_sections();
}

void RankFile::read_sections() {
  std::array<std::uint64_t, 8> index{};
  if (size_ >= 8 + index_bytes) {
    seek(size_ - index_bytes);
    for (std::uint64_t& word : index) word = unsigned_of(8);
  }
  // Early versions have a shorter index, which lacks the first offsets.
  auto* const start = std::find(index.begin(), index.begin() + header, magic);
  if (start == index.begin() + header) {
    throw InputError("the file is cut short or damaged: it has no index at its end. Did the traced run finish?");
  }
  std::fill(index.begin(), start + 1, 0);
  const auto go_to = [&](IndexWord word) {
    if (index[word] != 0) seek(static_cast<std::int64_t>(index[word]));
    return index[word] != 0;
  };
  if (!go_to(header)) throw InputError("the file has no header");
  for (int& part : version_) part = byte();
  skip(8);
  for (std::uint64_t left = unsigned_of(2); left > 0; --left) host_ += static_cast<char>(byte());
  if (go_to(type_table)) {
    for (std::int64_t left = length(); left > 0; --left) type_sizes_.push_back(int32());
  }
  if (go_to(footer)) {
    skip(8 + 4 * (mpi_call_ids + 1));
    while (unrecorded_.size() < mpi_call_ids) unrecorded_.push_back(static_cast<std::int64_t>(unsigned_of(4)));
  }
  if (!go_to(body)) throw InputError("the file has no records");
  skip(8);
}

void RankFile::seek(std::int64_t offset) {
  if (offset < 0 || offset >= size_) throw InputError("the file is damaged: its index points outside it");
  file_.clear();
  file_.seekg(offset);
  buffer_.clear();
  used_ = 0;
}

std::uint8_t RankFile::byte() {
  if (used_ == buffer_.size()) {
    buffer_.resize(16384);
    file_.read(buffer_.data(), std::ssize(buffer_));
    buffer_.resize(static_cast<std::size_t>(file_.gcount()));
    used_ = 0;
    if (buffer_.empty()) throw InputError("the file is damaged: it ends inside a record");
  }
  return static_cast<std::uint8_t>(buffer_[used_++]);
}

std::uint64_t RankFile::unsigned_of(int bytes) {
  std::uint64_t value = 0;
  for (; bytes > 0; --bytes) value = (value << 8U) | byte();
  return value;
}

std::int64_t RankFile::length() {
  const std::int64_t count = int32();
  if (count > size_) throw InputError("the file is damaged: a list claims {} items", count);
  return std::max<std::int64_t>(count, 0);
}

void RankFile::skip(std::int64_t bytes) {
  for (; bytes > 0; --bytes) byte();
}

// Seconds have 16 bits, so a time is taken to be the first that fits from shortly before the last call's end.
std::int64_t RankFile::read_nanoseconds() {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t wrap = 65536 * second;
  const auto whole = static_cast<std::int64_t>(unsigned_of(2));
  const std::int64_t time = whole * second + int32();
  const std::int64_t earliest = last_exit_ns_ - wrap / 4;
  if (earliest > time_limit.count() / 1000 + wrap)
    throw InputError("the file is damaged, or its clock runs past the limit of 30 days");
  return time >= earliest ? time : time + divide_up(earliest - time, wrap) * wrap;
}

void RankFile::read_times(unsigned mask, Record& record) {
  if ((mask & thread) != 0) {
    const auto id = static_cast<std::int64_t>(unsigned_of(2));
    if (first_thread_ < 0) first_thread_ = id;
    has_threads_ = has_threads_ || id != first_thread_;
  }
  if ((mask & cpu_times) != 0 && (mask & wall_times) != 0) skip(12);
  record.gap_ = record.duration_ = Time();
  if ((mask & (cpu_times | wall_times)) != 0) {
    has_times_ = true;
    const std::int64_t entry = read_nanoseconds();
    const std::int64_t exit = read_nanoseconds();
    // Threads share the file, so a call may have begun before the previous one returned.
    const std::int64_t start = std::max(entry, last_exit_ns_);
    if (last_exit_ns_ >= 0) record.gap_ = nanoseconds(start - last_exit_ns_);
    record.duration_ = nanoseconds(std::max<std::int64_t>(0, exit - start));
    if (record.id_ < mpi_call_ids) last_exit_ns_ = std::max(exit, last_exit_ns_);
  }
  if ((mask & counters) != 0) skip(std::int64_t{16} * byte());
}

void RankFile::read_statuses(Record& record) {
  for (std::int64_t left = statuses_kept_ ? length() : 0; left > 0; --left) {
    skip(4);
    const std::int64_t source = int32();
    const bool cancelled = byte() != 0;
    skip(1);
    record.statuses_.push_back({source, version_ < Version{0, 6, 3} ? any_tag : int32(), cancelled});
  }
}

void RankFile::read_value(char code, int depth, Record& record) {
  if (depth > 0) {
    for (std::int64_t left = length(); left > 0; --left) read_value(code, depth - 1, record);
    return;
  }
  switch (code) {
    case 'b': record.values_.push_back(byte()); break;
    case 'h': record.values_.push_back(static_cast<std::int64_t>(unsigned_of(2))); break;
    case 'i': record.values_.push_back(int32()); break;
    case 'q': skip(8); break;
    case 's': skip(length()); break;
    case 'S': read_statuses(record); break;
    default: {
      std::int64_t arguments = length();
      for (skip(4); arguments > 0; --arguments) skip(length());
    }
  }
}

bool RankFile::next(const std::vector<Layout>& layouts, Record& record) {
  while ((record.id_ = unsigned_of(2)) != end_of_records) {
    const bool marks_function = record.id_ > mpi_call_ids && record.id_ < end_of_records;
    if (!marks_function && (record.id_ >= layouts.size() || !layouts[record.id_].defined)) {
      throw InputError("the file is damaged, or of a newer DUMPI: it has a record of unknown kind {}", record.id_);
    }
    const unsigned mask = byte();
    statuses_kept_ = (mask & statuses) != 0;
    read_times(mask, record);
    if (marks_function) {
      skip(8);
      continue;
    }
    record.layout_ = &layouts[record.id_];
    record.values_.clear();
    record.ends_.clear();
    record.statuses_.clear();
    for (const Field& field : record.layout_->fields) {
      if (!field.only_at_root || record.get("me") == record.get("root")) read_value(field.code, field.depth, record);
      record.ends_.push_back(record.values_.size());
    }
    return true;
  }
  return false;
}

}  // namespace fabrisim::dumpi
