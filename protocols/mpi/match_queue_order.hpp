#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace fabrisim {

/// The length of one match queue and, if asked, the order of its entries. That tells how many entries a library's
/// linear search would have passed, without making one.
class MatchQueueOrder {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_; }

  /// Appends an entry, and returns a ticket by which to remove it.
  std::uint32_t add(bool keep_order) {
    ++size_;
    if (keep_order && !tickets_) tickets_ = std::make_unique<std::vector<std::uint32_t>>();
    if (keep_order) tickets_->push_back(next_);
    return next_++;
  }

  /// Returns how many entries were ahead of it; 0 if order is not kept.
  std::uint32_t remove(std::uint32_t ticket) {
    --size_;
    if (!tickets_) return 0;
    std::vector<std::uint32_t>& tickets = *tickets_;
    const auto first = tickets.end() - size_ - 1;
    const auto older = [&](std::uint32_t a, std::uint32_t b) { return a - next_ < b - next_; };
    const auto found = std::lower_bound(first, tickets.end(), ticket, older);
    const auto ahead = static_cast<std::uint32_t>(found - first);
    // The nearer end moves up, so that neither first-in nor last-in matching costs the simulator much.
    if (2 * ahead < size_) {
      std::copy_backward(first, found, found + 1);
    } else {
      tickets.erase(found);
    }
    if (tickets.size() > std::size_t{2} * size_) tickets.erase(tickets.begin(), tickets.end() - size_);
    return ahead;
  }

 private:
  std::unique_ptr<std::vector<std::uint32_t>> tickets_;  // the last `size_` are in the queue
  std::uint32_t size_ = 0;
  std::uint32_t next_ = 0;
};

}  // namespace fabrisim
