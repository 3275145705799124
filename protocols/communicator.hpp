#pragma once

#include <utility>
#include <vector>

#include "models/topology/ids.hpp"

namespace fabrisim {

using CommunicatorId = std::uint32_t;
inline constexpr CommunicatorId world_communicator = 0;

/// The wildcards of a receive: MPI_ANY_SOURCE and MPI_ANY_TAG.
inline constexpr RankId any_source = ~RankId{0};
inline constexpr std::int32_t any_tag = -1;

/// The members of an MPI communicator, stored once for all of them. A member's index in the list, which is its rank in
/// the communicator, is called its position, so that `rank` always means a rank of the whole job.
/// An inter-communicator lists one group and then the other.
class Communicator {
 public:
  static Communicator world(std::uint32_t ranks) { return {ranks, {}, 0}; }
  static Communicator of(std::vector<RankId> members) {
    const auto size = static_cast<std::uint32_t>(members.size());
    return {size, std::move(members), 0};
  }
  /// An ordinary communicator if either group is empty.
  static Communicator between(std::vector<RankId> first, const std::vector<RankId>& second) {
    const auto split = static_cast<std::uint32_t>(second.empty() ? 0 : first.size());
    first.insert(first.end(), second.begin(), second.end());
    const auto size = static_cast<std::uint32_t>(first.size());
    return {size, std::move(first), split};
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] RankId member(std::uint32_t position) const { return members_.empty() ? position : members_[position]; }
  [[nodiscard]] std::vector<RankId> members() const {
    std::vector<RankId> all(size_);
    for (std::uint32_t position = 0; position < size_; ++position) all[position] = member(position);
    return all;
  }
  /// Where the second group starts; 0 unless this is an inter-communicator.
  [[nodiscard]] std::uint32_t split() const { return split_; }

 private:
  Communicator(std::uint32_t size, std::vector<RankId> members, std::uint32_t split)
      : size_(size), split_(split), members_(std::move(members)) {}

  std::uint32_t size_;
  std::uint32_t split_;
  std::vector<RankId> members_;
};

/// Consecutive positions in a communicator, such as one group of an inter-communicator, or one node's ranks.
struct PositionRange {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  [[nodiscard]] bool holds(std::uint32_t position) const { return position - first < size; }
};

/// MPI's local group: the one that holds `position`.
inline PositionRange local_group(std::uint32_t size, std::uint32_t split, std::uint32_t position) {
  return position < split ? PositionRange{0, split} : PositionRange{split, size - split};
}

/// The group that a member's peers are numbered in: the remote group, or else the whole communicator.
inline PositionRange peer_group(std::uint32_t size, std::uint32_t split, std::uint32_t position) {
  if (split == 0) return {0, size};
  return position < split ? PositionRange{split, size - split} : PositionRange{0, split};
}

/// As in MPICH, a communicator has two context ids, so that the program's messages never match a collective's.
constexpr std::uint32_t user_context(CommunicatorId id) { return 2 * id; }
constexpr std::uint32_t collective_context(CommunicatorId id) { return 2 * id + 1; }
/// The library's own sends and receives that no schedule runs, such as those of a neighbourhood collective, share the
/// collectives' context. A schedule's tags never look like these.
constexpr std::int32_t internal_tag(std::uint32_t number) {
  return static_cast<std::int32_t>(number % (1U << 26U) * 32 + 31);
}
constexpr bool is_internal_tag(std::int32_t tag) { return tag % 32 == 31; }
constexpr bool is_collective_context(std::uint32_t context_id) { return context_id % 2 == 1; }

}  // namespace fabrisim
