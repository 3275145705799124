#pragma once

#include <filesystem>
#include <fstream>
#include <span>

#include "mpi_replay/formats/dumpi/layouts.hpp"

namespace fabrisim::dumpi {

inline constexpr std::int64_t null_handle = 1;

struct Status {
  std::int64_t source;
  std::int64_t tag;
  bool cancelled;
};

/// One decoded call. Its fields are found by the names in its layout; lists of lists come flat.
class Record {
 public:
  [[nodiscard]] const MpiFunction& function() const { return layout_->function; }
  [[nodiscard]] std::size_t id() const { return id_; }
  [[nodiscard]] bool is(std::string_view name) const { return function().name == name; }

  [[nodiscard]] bool has(std::string_view field) const { return !list(field).empty(); }
  [[nodiscard]] std::int64_t get(std::string_view field) const;
  [[nodiscard]] std::span<const std::int64_t> list(std::string_view field) const;
  /// Null if statuses were not kept.
  [[nodiscard]] const Status* status(std::size_t index = 0) const {
    return index < statuses_.size() ? &statuses_[index] : nullptr;
  }

  /// The time since the previous call returned.
  [[nodiscard]] Time gap() const { return gap_; }
  [[nodiscard]] Time duration() const { return duration_; }

 private:
  friend class RankFile;
  const Layout* layout_ = nullptr;
  std::size_t id_ = 0;
  Time gap_;
  Time duration_;
  std::vector<std::int64_t> values_;
  std::vector<std::size_t> ends_;  // in values_, by field
  std::vector<Status> statuses_;
};

/// Decodes one rank's binary file. Bad input throws an InputError without the file's name, which the caller adds.
class RankFile {
 public:
  explicit RankFile(const std::filesystem::path& path);

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] const std::string& host() const { return host_; }
  /// Bytes by datatype handle, as first seen.
  [[nodiscard]] const std::vector<std::int64_t>& type_sizes() const { return type_sizes_; }
  /// By call id: calls that the tracer was told to leave out.
  [[nodiscard]] const std::vector<std::int64_t>& unrecorded() const { return unrecorded_; }

  /// Decodes the next MPI call into `record`; false at the end.
  bool next(const std::vector<Layout>& layouts, Record& record);
  [[nodiscard]] bool has_times() const { return has_times_; }
  [[nodiscard]] bool has_threads() const { return has_threads_; }

 private:
  void read_sections();
  void seek(std::int64_t offset);
  std::uint8_t byte();
  std::uint64_t unsigned_of(int bytes);
  std::int64_t int32() { return static_cast<std::int32_t>(unsigned_of(4)); }
  std::int64_t length();
  void skip(std::int64_t bytes);
  std::int64_t read_nanoseconds();
  void read_times(unsigned mask, Record& record);
  void read_value(char code, int depth, Record& record);
  void read_statuses(Record& record);

  std::ifstream file_;
  std::int64_t size_ = 0;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  Version version_{};
  std::string host_;
  std::vector<std::int64_t> type_sizes_;
  std::vector<std::int64_t> unrecorded_;
  bool statuses_kept_ = false;
  bool has_times_ = false;
  bool has_threads_ = false;
  std::int64_t first_thread_ = -1;
  std::int64_t last_exit_ns_ = -1;
};

}  // namespace fabrisim::dumpi
