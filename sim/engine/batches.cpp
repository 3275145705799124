#include "sim/engine/batches.hpp"

#include <algorithm>
#include <utility>

namespace fabrisim {

void Batches::open(std::span<const Link> chains, std::size_t kinds) {
  unopened_ = chains;
  open_ = 0;
  if (tops_.size() == Link::first_kind + kinds) return;
  tops_.resize(Link::first_kind + kinds);
  ready_.resize(tops_.size() * most_open);
  for (std::size_t kind = 0; kind < tops_.size(); ++kind) tops_[kind] = &ready_[kind * most_open];
}

inline void Batches::offer(std::span<const Link> links) {
  std::uint32_t** const tops = tops_.data();
  for (const Link link : links) *tops[link.kind()]++ = link.node();
}

inline std::span<const std::uint32_t> Batches::take(std::size_t kind, std::size_t most) {
  const std::size_t size = std::min(count(kind), most);
  return {tops_[kind] -= size, size};
}

Events Batches::next() {
  offer({after_.data(), std::exchange(size_, 0)});
  open_ -= take(Link::ended, most_open).size();
  if (!unopened_.empty() && open_ <= most_open - most_in_batch) {
    const std::size_t more = std::min(unopened_.size(), most_open - open_);
    offer(unopened_.first(more));
    unopened_ = unopened_.subspan(more);
    open_ += more;
  }
  const std::span unsorted = take(Link::unsorted, most_open);
  for (const std::uint32_t node : unsorted) order_->prefetch_unsorted(node);
  for (const std::uint32_t node : unsorted) *tops_[order_->sort_step(node)]++ = node;

  std::size_t largest = 0;  // its count, above its kind
  for (std::size_t kind = Link::first_kind; kind < tops_.size(); ++kind)
    largest = std::max(largest, count(kind) << 16U | kind);
  if (largest >> 16U < least_in_batch && unopened_.empty()) return {};
  const std::span nodes = take(largest & 0xffffU, most_in_batch);
  const WindowOrder& order = *order_;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::uint32_t node = nodes[i];
    const Event* const event = order.event_at(node);
    after_[i] = order.after(node);
    batch_[i] = event;
  }
  found_ = 0;
  return {batch_.data(), size_ = nodes.size()};
}

void Batches::close(std::vector<const Event*>& rest) {
  for (std::size_t kind = Link::first_kind; kind < tops_.size(); ++kind) {
    for (const std::uint32_t node : take(kind, most_open)) order_->append_chain({node, kind}, rest);
  }
}

// Units are mostly asked for in the order of the batch, so the search goes on from the last one.
Batches::Link& Batches::chain_of(UnitId unit) {
  while (found_ >= size_ || batch_[found_]->unit != unit) found_ = found_ >= size_ ? 0 : found_ + 1;
  return after_[found_];
}

}  // namespace fabrisim
