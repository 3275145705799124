#include "mpi_replay/formats/dumpi/datatypes.hpp"

#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim::dumpi {
namespace {

/// The sizes of MPI's predefined types on 64-bit machines, for files whose table lacks them.
constexpr auto built_in_sizes =
    std::to_array({0, 0, 1, 1, 1, 1, 4, 2, 2, 4, 4, 8, 8, 4, 8, 16, 8, 8, 8, 1, 0, 0, 8, 12, 12, 6, 8, 20});

/// A type too large to send may still describe a file, so its size stops just past the limit.
Bytes times(std::int64_t count, Bytes size) {
  return static_cast<double>(count) * size.real() > size_limit.real() ? size_limit + Bytes(1)
                                                                      : message_size(count, size);
}

}  // namespace

std::optional<Bytes> Datatypes::size_of(std::int64_t handle) const {
  if (const auto found = known_.find(handle); found != known_.end()) return found->second;
  const auto index = static_cast<std::size_t>(handle);
  if (index < table_.size() && !rebound_.contains(handle) && table_[index] > 0) return Bytes(table_[index]);
  if (index < built_in_sizes.size()) return Bytes(built_in_sizes[index]);
  return std::nullopt;
}

std::optional<Bytes> Datatypes::constructed_size(const Record& record) const {
  const auto lengths = record.list("lengths");
  const auto types = record.list("oldtypes");
  if (record.function().name.ends_with("struct")) {
    Bytes total;
    for (std::size_t i = 0; i < std::min(lengths.size(), types.size()); ++i) {
      const auto size = size_of(types[i]);
      if (!size) return std::nullopt;
      total = times(1, total + times(lengths[i], *size));
    }
    return total;
  }
  auto size = record.has("oldtype") ? size_of(record.get("oldtype")) : std::nullopt;
  if (!size) return std::nullopt;
  if (record.function().name.ends_with("indexed")) {
    Bytes total;
    for (const std::int64_t length : lengths) total = times(1, total + times(length, *size));
    return total;
  }
  Bytes product = *size;
  for (const char* const factors : {"count", "blocklength", "subsizes"}) {
    for (const std::int64_t factor : record.list(factors)) product = times(factor, product);
  }
  return product;
}

void Datatypes::learn(const Record& record) {
  if (record.has("newtype")) {
    const bool one_run =
        record.is("MPI_Type_contiguous") || record.is("MPI_Type_dup") ||
        (record.has("stride") && (record.get("count") == 1 || record.get("stride") == record.get("blocklength")));
    const bool contiguous = one_run && !scattered_.contains(record.get("oldtype"));
    scattered_.erase(record.get("newtype"));
    if (!contiguous) scattered_.insert(record.get("newtype"));
    known_.erase(record.get("newtype"));
    if (!constructed_.insert(record.get("newtype")).second) rebound_.insert(record.get("newtype"));
    if (const auto size = constructed_size(record)) known_[record.get("newtype")] = *size;
  } else if (record.has("size") && record.get("size") >= 0) {
    known_[record.get("type")] = Bytes(record.get("size"));
  } else if (record.is("MPI_Type_free")) {
    known_.erase(record.get("type"));
  }
}

}  // namespace fabrisim::dumpi
