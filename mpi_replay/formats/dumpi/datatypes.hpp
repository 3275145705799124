#pragma once

#include <map>
#include <optional>
#include <set>

#include "mpi_replay/formats/dumpi/rank_file.hpp"

namespace fabrisim::dumpi {

/// One rank's datatype sizes. Handles are reused and the file's table keeps only the first size of each, so derived
/// types are followed through their constructors.
class Datatypes {
 public:
  explicit Datatypes(const std::vector<std::int64_t>& table) : table_(table) {}

  /// Show it each record, so that it sees the calls that define datatypes.
  void learn(const Record& record);
  [[nodiscard]] std::optional<Bytes> size_of(std::int64_t handle) const;
  /// Whether data of this type needs packing. Of the derived types, only plain runs and vectors without gaps count as
  /// contiguous.
  [[nodiscard]] Buffer buffer_of(std::int64_t handle) const { return {.contiguous = !scattered_.contains(handle)}; }

 private:
  [[nodiscard]] std::optional<Bytes> constructed_size(const Record& record) const;

  const std::vector<std::int64_t>& table_;
  std::map<std::int64_t, Bytes> known_;
  std::set<std::int64_t> constructed_;
  std::set<std::int64_t> scattered_;
  /// Handles that have been reused, so that their entries in the file's table are of an earlier type.
  std::set<std::int64_t> rebound_;
};

}  // namespace fabrisim::dumpi
