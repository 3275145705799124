#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/topology/ids.hpp"
#include "protocols/calls.hpp"

/// Finds the loops in what ranks do: in a program's calls, or in a collective's steps. It sees only hashes, so it knows
/// nothing of generators or algorithms.
namespace fabrisim {

/// A loop with fewer iterations is not worth sampling.
inline constexpr std::int64_t least_iterations = 8;

/// One call or step.
struct LoopItem {
  /// The same for two that would do the same.
  std::uint64_t fingerprint = 0;
  /// Sums to 0 over ranks whose sends and receives match. It is 0 for an item without a partner.
  std::uint64_t balance = 0;
  /// By how much it changes the number of operations that are under way and have not been waited for.
  std::int32_t opens = 0;
  /// The request that it starts or waits for, if any. Traces count their requests up, so only differences repeat.
  std::uint32_t request = 0;
  /// As the fingerprint, but without peers and tags.
  std::uint64_t shape = 0;
  /// No rank of the job leaves it before all have entered it, and it leaves nothing under way.
  bool joins_all = false;

  static constexpr std::int32_t waits_for_all = -(1 << 20);
};

/// What a send adds to a balance, and its receive takes away.
std::uint64_t balance_of(const MatchKey& key);

/// Where a loop lies among one rank's items.
struct LoopBody {
  std::int64_t start = 0;
  std::uint32_t length = 0;
  /// The lowest request that its first iteration names, and by how much those grow in an iteration.
  std::uint32_t first_request = 0;
  std::uint32_t request_step = 0;
  /// It is a loop of the program's source, and was not found among its items.
  bool is_declared = false;
};

struct RankLoop {
  LoopBody body;
  std::int64_t iterations = 0;
  /// Of one iteration.
  std::uint64_t balance = 0;
  /// Each iteration begins or ends with an item that `joins_all`.
  bool is_joined = false;
};

/// A loop that all of a job's ranks go round together. Each iteration receives what it sends, and waits for what it
/// starts, so the ranks still fit each other if all leave out the same number of iterations.
struct JobLoop {
  std::int64_t iterations = 0;
  std::vector<LoopBody> by_rank;
  /// Its iterations are alike only in their shape.
  bool varies_peers = false;
  /// As in RankLoop, on all ranks.
  bool is_joined = false;
};

/// The loop that repeats `iteration` from `start` on; nothing if it starts more than it waits for.
std::optional<RankLoop> loop_of(std::span<const LoopItem> iteration, std::int64_t start, std::int64_t iterations);

/// The outermost loops of one rank, in order, with up to 16,384 items in an iteration. `next` returns false at the end.
std::vector<RankLoop> find_rank_loops(const std::function<bool(LoopItem&)>& next);

/// Those that all ranks have. It asks for no more ranks once none is left.
std::vector<JobLoop> find_job_loops(std::uint32_t ranks, const std::function<std::vector<RankLoop>(RankId)>& loops_of);

}  // namespace fabrisim
