// Finds the size of a datatype, and whether its data needs packing, by asking the MPI library.

#include <mutex>
#include <unordered_map>

#include "library.hpp"

namespace fabrisim::recorder {
namespace {

struct Layout {
  /// One element is one run of bytes.
  bool is_run = false;
  /// The next element follows without a gap.
  bool is_dense = false;
};

struct Layouts {
  std::mutex mutex;
  std::unordered_map<MPI_Datatype, Layout> known;
};

Layouts& layouts() {
  static auto* const only = new Layouts;
  return *only;
}

/// A type without gaps may still reorder its data, as a transposition does. Packing a sample shows it.
bool keeps_order(MPI_Datatype type, MPI_Count start, MPI_Count size, MPI_Comm communicator) {
  constexpr MPI_Count largest_sample = MPI_Count{1} << 26;
  if (size > largest_sample) return true;
  std::vector<unsigned char> sample(static_cast<std::size_t>(size));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = static_cast<unsigned char>(i % 251);
  std::vector<unsigned char> packed(sample.size());
  int position = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the type's offsets may be addresses
  const auto* const origin = reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(sample.data()) - start);
  FABRISIM_REAL(Pack)(origin, 1, type, packed.data(), static_cast<int>(size), &position, communicator);
  return packed == sample;
}

Layout layout_of(MPI_Datatype type, MPI_Comm communicator) {
  const auto size = static_cast<MPI_Count>(bytes_of(1, type));
  MPI_Count start = 0;
  MPI_Count extent = 0;
  MPI_Count span = 0;
  FABRISIM_REAL(Type_get_extent_x)(type, &start, &extent);
  FABRISIM_REAL(Type_get_true_extent_x)(type, &start, &span);
  if (size == 0) return {true, true};
  // No predefined type reorders, and some have padding that is not copied.
  constexpr MPI_Count largest_predefined = 32;
  return {span == size && (size <= largest_predefined || keeps_order(type, start, size, communicator)), extent == size};
}

}  // namespace

std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) FABRISIM_REAL(Type_size_x)(type, &size);
  return static_cast<std::uint64_t>(size * count);
}

bool needs_packing(MPI_Count count, MPI_Datatype type, MPI_Comm communicator) {
  if (count <= 0) return false;
  const std::lock_guard lock(layouts().mutex);
  const auto [found, fresh] = layouts().known.try_emplace(type);
  if (fresh) found->second = layout_of(type, communicator);
  return !found->second.is_run || (count > 1 && !found->second.is_dense);
}

void forget_type(MPI_Datatype type) {
  const std::lock_guard lock(layouts().mutex);
  layouts().known.erase(type);
}

}  // namespace fabrisim::recorder
