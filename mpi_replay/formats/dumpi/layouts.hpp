#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "mpi_replay/trace/mpi_function.hpp"

namespace fabrisim::dumpi {

/// DUMPI's major, minor and patch version.
using Version = std::array<int, 3>;

/// One argument in a call's record.
struct Field {
  /// Empty for a field that replay has no use for.
  std::string_view name;
  /// Its type. b, h, i, q: integers of 1, 2, 4 and 8 bytes. s: a string. S: statuses. A: the arguments of an old
  /// MPI_Init.
  char code;
  /// 0 for a single value, 1 for a list, 2 for a list of lists.
  int depth;
  bool only_at_root;
};

/// How one MPI function's record is laid out. Records carry no length, so every call's fields must be known, even to
/// skip it.
struct Layout {
  MpiFunction function;
  std::vector<Field> fields;
  bool defined = false;
};

inline constexpr std::size_t mpi_call_ids = 290;
inline constexpr std::size_t end_of_records = 293;

/// The layouts in a trace of this version, by DUMPI's call id.
const std::vector<Layout>& layouts_for(Version version);

}  // namespace fabrisim::dumpi
