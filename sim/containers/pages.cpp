#include "sim/containers/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace fabrisim {
namespace {

/// A study makes thousands of small runs, in which calls to the kernel would take most of the time.
constexpr std::size_t least_mapped = 65536;
constexpr std::align_val_t cache_line{64};

std::size_t in_whole_pages(std::size_t bytes) {
  const std::size_t page = bytes < huge_page ? 65536 : huge_page;
  return (bytes + page) / page * page;
}

}  // namespace

void ReturnPages::operator()(void* start) const {
  if (bytes < least_mapped) {
    ::operator delete(start, cache_line);
  } else {
    munmap(start, in_whole_pages(bytes));
  }
}

void* map_pages(std::size_t bytes, std::size_t huge_from) {
  if (bytes < least_mapped) return ::operator new(bytes, cache_line);
  const std::size_t length = in_whole_pages(bytes);
  const std::size_t slack = bytes < huge_page ? 0 : huge_page;
  void* const mapped = mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return mapped;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  char* const start = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + length, slack - skipped);
  if (huge_from < bytes) madvise(start + huge_from, length - huge_from, MADV_HUGEPAGE);
  return start;
}

}  // namespace fabrisim
