#include "mpi_replay/scaling/grids.hpp"

#include <cmath>

namespace fabrisim::scaling {
namespace {

using Pairs = RecordedJob::Pairs;

/// Every ordered way to write `size` as a product of so many lengths, the longest first axis first.
void factorise(std::uint32_t size, std::size_t axes, std::uint32_t least, Grid& grid,
               const std::function<void()>& see) {
  if (axes == 0) {
    if (size == 1) see();
    return;
  }
  for (std::uint32_t length = size; length >= least; --length) {
    if (size % length != 0) continue;
    grid.lengths.push_back(length);
    factorise(size / length, axes - 1, least, grid, see);
    grid.lengths.pop_back();
  }
}

/// An axis wraps if messages cross its ends about as often as they cross any other of its cuts.
void set_wraps(Grid& grid, const std::vector<Pairs>& all) {
  grid.wraps.fill(true);
  std::array<std::array<double, 2>, model_file::most_axes> crossings{};
  for (const Pairs& pairs : all) {
    for (const auto& [pair, count] : pairs) {
      if (!direction_between(grid, pair.first, pair.second)) continue;
      for (std::size_t axis = 0; axis < grid.lengths.size(); ++axis) {
        const auto [low, high] = std::minmax({grid.coordinate(pair.first, axis), grid.coordinate(pair.second, axis)});
        if (low != high) crossings.at(axis).at(high - low > 1 ? 1 : 0) += static_cast<double>(count.messages);
      }
    }
  }
  grid.wraps = {};
  for (std::size_t axis = 0; axis < grid.lengths.size(); ++axis)
    grid.wraps.at(axis) = 2 * crossings.at(axis)[1] * (grid.lengths[axis] - 1) > crossings.at(axis)[0];
}

/// The share of the messages and of the bytes that it explains, less a little for each axis of each direction.
double score_of(const Grid& grid, const std::vector<Pairs>& all) {
  std::array<std::array<double, 2>, 2> sums{};
  std::set<Direction> used;
  for (const Pairs& pairs : all) {
    const std::set<Direction> regular = regular_directions(grid, pairs);
    used.insert(regular.begin(), regular.end());
    for (const auto& [pair, count] : pairs) {
      const auto direction = direction_between(grid, pair.first, pair.second);
      auto& [messages, bytes] = sums.at(direction && regular.contains(*direction) ? 1 : 0);
      messages += static_cast<double>(count.messages);
      bytes += count.bytes.real() + 1;
    }
  }
  double score = (sums[1][0] / (sums[0][0] + sums[1][0]) + sums[1][1] / (sums[0][1] + sums[1][1])) / 2;
  for (const Direction& direction : used)
    score -= 1e-4 * static_cast<double>(std::ssize(direction) - std::ranges::count(direction, 0));
  return score;
}

/// With `axes`, it has that many, and some may have length 1.
Grid best_grid(const RecordedJob& job, std::uint32_t role, std::optional<std::size_t> axes) {
  const auto size = static_cast<std::uint32_t>(job.roles[role].members.size());
  std::vector<Pairs> all;
  for (const auto& [caller, pairs] : job.messages) {
    Pairs own = pairs_within(job, role, pairs);
    if (!own.empty() && (axes || !goes_to_all(own, size))) all.push_back(std::move(own));
  }
  Grid best;
  double best_score = axes ? -1 : 0.1;
  Grid grid;
  for (std::size_t count = axes.value_or(1); count <= axes.value_or(4); ++count) {
    factorise(size, count, axes ? 1 : 2, grid, [&] {
      set_wraps(grid, all);
      const double score = all.empty() ? 0 : score_of(grid, all);
      if (score > best_score + 1e-9) std::tie(best, best_score) = std::pair(grid, score);
    });
  }
  return best;
}

/// On a wrapped axis of length 2 both neighbours are one rank, so every other message goes where the last one did.
bool sends_in_pairs(const RecordedJob& job, RankId rank) {
  double sends = 0;
  double repeated = 0;
  RankId last = rank;
  job.read(rank, [&](const Operation& operation, OperationStream& /*stream*/) {
    if (!is_message(operation, rank)) return;
    ++sends;
    repeated += std::exchange(last, operation.peer) == operation.peer ? 1 : 0;
  });
  return repeated > 0.3 * sends && repeated < 0.7 * sends;
}

}  // namespace

std::optional<Direction> direction_between(const Grid& grid, std::uint32_t from, std::uint32_t to) {
  if (grid.lengths.empty()) return std::nullopt;
  Direction direction{};
  for (std::size_t axis = grid.lengths.size(); axis-- > 0; from /= grid.lengths[axis], to /= grid.lengths[axis]) {
    const auto length = static_cast<int>(grid.lengths[axis]);
    int step = static_cast<int>(to % grid.lengths[axis]) - static_cast<int>(from % grid.lengths[axis]);
    if (length > 2 && std::abs(step) == length - 1 && grid.wraps.at(axis)) step = step > 0 ? -1 : 1;
    if (std::abs(step) > 1) return std::nullopt;
    direction.at(axis) = step;
  }
  return direction;
}

std::uint32_t positions_with_neighbour(const Grid& grid, const Direction& direction) {
  std::uint32_t count = 1;
  for (std::size_t axis = 0; axis < grid.lengths.size(); ++axis) {
    const std::uint32_t length = grid.lengths[axis];
    count *= direction.at(axis) == 0 || (grid.wraps.at(axis) && length > 1) ? length : length - 1;
  }
  return count;
}

Pairs pairs_within(const RecordedJob& job, std::uint32_t role, const Pairs& pairs) {
  Pairs own;
  for (const auto& [pair, count] : pairs) {
    if (job.role_of[pair.first] == role && job.role_of[pair.second] == role)
      own.emplace_hint(own.end(), std::pair(job.position_of[pair.first], job.position_of[pair.second]), count);
  }
  return own;
}

bool goes_to_all(const Pairs& pairs, std::size_t members) {
  if (members < 4 || pairs.size() < members * (members - 1)) return false;
  const auto [least, most] = std::ranges::minmax_element(pairs, {}, [](const auto& pair) { return pair.second.bytes; });
  // Up to 27 ranks may all be neighbours, but then faces are far larger than corners.
  return members > 27 || most->second.bytes <= least->second.bytes * 2;
}

std::set<Direction> regular_directions(const Grid& grid, const Pairs& pairs) {
  Grid observed = grid;
  for (std::size_t axis = 0; axis < grid.lengths.size(); ++axis)
    observed.wraps.at(axis) = grid.wraps.at(axis) && grid.lengths[axis] > 2;
  std::map<Direction, std::pair<std::uint32_t, std::int64_t>> uses;
  std::int64_t counted = 0;
  for (const auto& [pair, count] : pairs) {
    const auto direction = direction_between(grid, pair.first, pair.second);
    if (direction) uses[*direction] = {uses[*direction].first + 1, uses[*direction].second + count.messages};
    // What the first rank gathers or hands out is a pattern of its own.
    if (direction || (pair.first != 0 && pair.second != 0)) counted += count.messages;
  }
  std::set<Direction> regular;
  std::int64_t explained = 0;
  for (const auto& [direction, use] : uses) {
    if (use.first < 0.7 * positions_with_neighbour(observed, direction)) continue;
    regular.insert(direction);
    explained += use.second;
  }
  return 10 * explained >= 6 * counted ? regular : std::set<Direction>();
}

void find_grids(std::span<RecordedJob> jobs, std::uint32_t role) {
  Grid& largest = jobs.back().roles[role].grid = best_grid(jobs.back(), role, std::nullopt);
  const std::size_t axes = largest.lengths.size();
  if (axes == 0) return;
  for (RecordedJob& job : jobs.first(jobs.size() - 1)) job.roles[role].grid = best_grid(job, role, axes);

  // Where an axis of length 1 lies cannot be seen, so it follows the order of the other grids.
  const bool ascends = std::ranges::any_of(jobs, [&](const RecordedJob& job) {
    const auto& lengths = job.roles[role].grid.lengths;
    return std::ranges::is_sorted(lengths) && lengths.front() < lengths.back();
  });
  std::array<std::optional<bool>, model_file::most_axes> seen;
  std::optional<bool> any;
  for (RecordedJob& job : jobs) {
    Grid& grid = job.roles[role].grid;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (grid.lengths[axis] > 2) any = grid.wraps.at(axis);
      if (grid.lengths[axis] > 2 && std::ranges::count(grid.lengths, 1U) == 0) seen.at(axis) = any;
    }
    if (ascends) std::ranges::stable_partition(grid.lengths, [](std::uint32_t length) { return length == 1; });
  }
  const bool guess = any ? *any : sends_in_pairs(jobs.back(), jobs.back().roles[role].members.back());
  for (RecordedJob& job : jobs) {
    for (std::size_t axis = 0; axis < axes; ++axis) job.roles[role].grid.wraps.at(axis) = seen.at(axis).value_or(guess);
  }
}

}  // namespace fabrisim::scaling
