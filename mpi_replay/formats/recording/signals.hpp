#pragma once

#include <optional>
#include <set>

#include "mpi_replay/formats/recording/journal_reader.hpp"

namespace fabrisim::recorder {

/// A communicator that spans the world, and the number of a collective on it, from 1. All ranks agree on both.
using WorldCollective = std::pair<std::uint32_t, std::uint64_t>;

/// Numbers a rank's collectives on the communicators that span the world, in the order in which they start.
class WorldCollectives {
 public:
  explicit WorldCollectives(const RankIds& ids) : ids_(ids) {}

  /// Show it every entry of the rank. Returns the collective that the entry ends, if any.
  std::optional<WorldCollective> see(const Entry& entry);
  /// How many have started, by communicator.
  [[nodiscard]] const std::map<std::uint32_t, std::uint64_t>& started() const { return started_; }

 private:
  const RankIds& ids_;
  std::map<std::uint32_t, std::uint64_t> started_;
  std::map<std::uint64_t, WorldCollective> by_request_;
};

/// Decides where SIGUSR2 starts or stops the marked part of a recording. A signal reaches the ranks at different points
/// of their programs, and a cut there would separate sends from their receives. So it takes effect after the first
/// collective of all ranks that each of them enters later.
class Signals {
 public:
  /// Show it every entry, rank by rank, and then call `place`.
  void see(std::uint32_t rank, const Entry& entry, WorldCollectives& collectives);
  void place();
  [[nodiscard]] bool toggles_at(const WorldCollective& collective) const { return places_.count(collective) % 2 == 1; }

 private:
  /// For each signal, the most collectives that any rank had started by then, by communicator.
  std::vector<std::map<std::uint32_t, std::uint64_t>> too_early_;
  std::size_t seen_by_rank_ = 0;
  std::vector<WorldCollective> order_at_rank_0_;
  std::multiset<WorldCollective> places_;
};

}  // namespace fabrisim::recorder
