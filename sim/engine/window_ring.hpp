#pragma once

#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/engine/event.hpp"

namespace fabrisim {

/// A calendar queue (Brown, 1988) with a bucket for each of the next few thousand windows, whose events are unsorted.
/// They sit in recycled chunks, so memory follows the events that are waiting, and an event keeps its address until its
/// window is released.
class WindowRing {
 public:
  static constexpr std::uint64_t size = 4096;
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  [[gnu::always_inline]] Event& append(std::int64_t window) {
    Bucket& bucket = buckets_[index_of(window)];
    if (bucket.next == bucket.end) grow(index_of(window));
    prefetch_line(bucket.next + 2);
    return *bucket.next++;
  }

  /// The first later window that holds an event, or `never`.
  [[nodiscard]] std::int64_t next_after(std::int64_t window) const {
    for (std::uint64_t ahead = 1; ahead <= size;) {
      const std::size_t index = index_of(window + static_cast<std::int64_t>(ahead));
      const std::uint64_t rest = occupied_[index / 64] >> (index % 64);
      if (rest != 0) return window + static_cast<std::int64_t>(ahead) + std::countr_zero(rest);
      ahead += 64 - index % 64;
    }
    return never;
  }

  [[nodiscard]] std::size_t count(std::int64_t window) const {
    return chunks_[index_of(window)].count * chunk_size - buckets_[index_of(window)].room();
  }

  template <class Visit>
  void for_each(std::int64_t window, Visit visit) const {
    const Chunks& chain = chunks_[index_of(window)];
    for (const Chunk* chunk = chain.first; chunk != nullptr; chunk = chunk->next) {
      const std::size_t used = chunk == chain.last ? chunk_size - buckets_[index_of(window)].room() : chunk_size;
      const Chunk* const next = chunk == chain.last ? chunk : chunk->next;
      prefetch_line(&next->next);
      for (std::size_t i = 0; i < used; ++i) {
        prefetch_line(&next->events[i]);
        visit(chunk->events[i]);
      }
    }
  }

  /// Empties a window that holds events.
  void release(std::int64_t window) {
    const std::size_t index = index_of(window);
    buckets_[index] = {};
    const Chunks chain = std::exchange(chunks_[index], {});
    chain.last->next = std::exchange(spare_, chain.first);
    occupied_[index / 64] &= ~(std::uint64_t{1} << (index % 64));
  }

 private:
  static constexpr std::uint32_t chunk_size = 64;
  struct Chunk {
    std::array<Event, chunk_size> events;
    Chunk* next = nullptr;
  };
  /// What is free of a window's last chunk.
  struct Bucket {
    Event* next = nullptr;
    Event* end = nullptr;

    [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(end - next); }
  };
  struct Chunks {
    Chunk* first = nullptr;
    Chunk* last = nullptr;
    std::size_t count = 0;
  };

  static std::size_t index_of(std::int64_t window) { return static_cast<std::uint64_t>(window) % size; }

  [[gnu::noinline]] void grow(std::size_t index) {
    if (spare_ == nullptr) spare_ = &storage_[storage_.emplace()];
    Chunk* const chunk = std::exchange(spare_, spare_->next);
    chunk->next = nullptr;
    Chunks& chain = chunks_[index];
    (chain.first == nullptr ? chain.first : chain.last->next) = chunk;
    chain.last = chunk;
    ++chain.count;
    buckets_[index] = {chunk->events.data(), chunk->events.data() + chunk_size};
    occupied_[index / 64] |= std::uint64_t{1} << (index % 64);
  }

  std::array<Bucket, size> buckets_{};
  std::array<Chunks, size> chunks_{};
  std::array<std::uint64_t, size / 64> occupied_{};
  Chunk* spare_ = nullptr;
  Pool<Chunk> storage_;
};

}  // namespace fabrisim
