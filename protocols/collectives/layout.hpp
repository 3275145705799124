#pragma once

#include <bit>
#include <vector>

#include "protocols/collectives/call.hpp"
#include "protocols/collectives/schedule.hpp"

namespace fabrisim {

/// How a collective's buffer is cut into blocks.
class Layout {
 public:
  /// Not cut: any run of blocks is the whole buffer.
  static Layout whole(Bytes total) { return {total, 0}; }
  static Layout even(Bytes total, std::uint32_t blocks) { return {total, blocks}; }
  /// One block for each rank of the call.
  static Layout by_rank(const CollectiveCall& call) {
    Layout layout(call.total(), call.size);
    layout.starts_.reserve(call.sizes.size());
    Bytes start;
    for (const Bytes size : call.sizes) layout.starts_.push_back(std::exchange(start, start + size));
    return layout;
  }

  [[nodiscard]] Slice all() const { return {Bytes(), total_}; }
  /// `count` blocks from `first` on, wrapping round.
  [[nodiscard]] Slice slice(std::uint32_t first, std::uint32_t count = 1) const {
    if (blocks_ == 0) return all();
    const std::uint32_t end = first + count;
    return {start(first), (end < blocks_ ? start(end) : total_ + start(end - blocks_)) - start(first)};
  }

 private:
  Layout(Bytes total, std::uint32_t blocks) : total_(total), blocks_(blocks) {}
  [[nodiscard]] Bytes start(std::uint32_t block) const {
    if (!starts_.empty()) return starts_[block];
    return total_ / blocks_ * block + Bytes(total_.count() % blocks_ * block / blocks_);
  }

  Bytes total_;
  std::uint32_t blocks_;
  std::vector<Bytes> starts_;
};

/// Folds any number of ranks onto a power of two. Among the first ranks, each even one hands its data to the next
/// and sits out; those that stay are renumbered from 0. That new number is a rank's `inner`, and its own its `outer`.
class Fold {
 public:
  explicit Fold(std::uint32_t ranks) : size_(std::bit_floor(ranks)), pairs_(ranks - size_) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool sits_out(std::uint32_t rank) const { return rank < 2 * pairs_ && rank % 2 == 0; }
  /// Whether it also acts for the rank before it.
  [[nodiscard]] bool stands_in(std::uint32_t rank) const { return rank < 2 * pairs_ && rank % 2 == 1; }
  [[nodiscard]] std::uint32_t inner(std::uint32_t rank) const { return rank < 2 * pairs_ ? rank / 2 : rank - pairs_; }
  [[nodiscard]] std::uint32_t outer(std::uint32_t inner) const {
    return inner < pairs_ ? 2 * inner + 1 : inner + pairs_;
  }
  /// The blocks of all the ranks that an aligned run of `count` inner ranks, `inner` among them, stands for.
  [[nodiscard]] Slice blocks(const Layout& layout, std::uint32_t inner, std::uint32_t count) const {
    const std::uint32_t first = inner & ~(count - 1);
    return layout.slice(first_rank(first), first_rank(first + count) - first_rank(first));
  }

 private:
  [[nodiscard]] std::uint32_t first_rank(std::uint32_t inner) const { return inner + std::min(inner, pairs_); }

  std::uint32_t size_;
  std::uint32_t pairs_;
};

}  // namespace fabrisim
