#pragma once

#include <set>
#include <span>

#include "mpi_replay/scaling/recorded_job.hpp"

namespace fabrisim::scaling {

/// The way from one position to a neighbour on the grid, across a face, an edge or a corner. Along an axis of length 2
/// it never wraps, since that cannot be told from the peer.
std::optional<Direction> direction_between(const Grid& grid, std::uint32_t from, std::uint32_t to);

/// How many positions have a neighbour that way.
std::uint32_t positions_with_neighbour(const Grid& grid, const Direction& direction);

/// One caller's messages within a role, by their two positions.
RecordedJob::Pairs pairs_within(const RecordedJob& job, std::uint32_t role, const RecordedJob::Pairs& pairs);

/// Whether each member sends to every other, and not just because the grid is small.
bool goes_to_all(const RecordedJob::Pairs& pairs, std::size_t members);

/// The directions in which most positions send that have a neighbour there, if those hold most of the messages.
std::set<Direction> regular_directions(const Grid& grid, const RecordedJob::Pairs& pairs);

/// Gives the role its grid in each job: the one of up to four axes that explains the most traffic. `jobs` end with the
/// largest, which decides the number of axes. An axis that no job shows to wrap or not gets a guess.
void find_grids(std::span<RecordedJob> jobs, std::uint32_t role);

}  // namespace fabrisim::scaling
