#include "mpi_replay/scaling/traffic_kinds.hpp"

#include "mpi_replay/scaling/grids.hpp"

namespace fabrisim::scaling {
namespace {

using enum TrafficKind::Pattern;

std::uint32_t axes_crossed(const Direction& direction) {
  std::uint32_t bits = 0;
  for (std::size_t axis = 0; axis < direction.size(); ++axis) bits |= direction.at(axis) == 0 ? 0 : 1U << axis;
  return bits;
}

/// Its pattern and role, and its members.
std::pair<TrafficKind, Progression> describe(const RecordedJob& job, const Communicator& communicator) {
  const std::uint32_t size = communicator.size();
  if (size == job.ranks()) return {{world}, {size, 1}};
  std::vector<std::uint32_t> positions;
  const std::uint32_t own = job.role_of[communicator.member(0)];
  for (std::uint32_t member = 0; member < size; ++member) {
    if (job.role_of[communicator.member(member)] == own)
      positions.push_back(job.position_of[communicator.member(member)]);
  }
  if (positions.size() < size) return {{irregular, own}, {size, 1}};
  if (size == job.roles[own].members.size()) return {{role, own}, {size, 1}};
  std::ranges::sort(positions);
  const std::uint32_t stride = size > 1 ? positions[1] - positions[0] : 1;
  const auto is_uneven = [&](std::uint32_t a, std::uint32_t b) { return b - a != stride; };
  if (std::ranges::adjacent_find(positions, is_uneven) != positions.end()) return {{irregular, own}, {size, 1}};
  return {{stride == 1 ? rows : columns, own}, {size, stride}};
}

}  // namespace

Classifier::Classifier(const RecordedJob& job, const Classifier* reference) : job_(job) {
  if (reference != nullptr) patterns_ = reference->patterns_;
  for (const auto& [caller, pairs] : job.messages) {
    for (std::uint32_t own = 0; own < job.roles.size(); ++own) {
      if (!patterns_.contains({caller, own})) find_patterns(caller, own);
    }
  }
  classify_communicators();
}

void Classifier::find_patterns(CallerId caller, std::uint32_t own) {
  const Role& members = job_.roles[own];
  const RecordedJob::Pairs pairs = pairs_within(job_, own, job_.messages.at(caller));
  const auto is_by_most = [&](auto holds) {
    return members.members.size() > 2 && std::ranges::count_if(pairs, holds) + 1 == std::ssize(members.members);
  };
  Patterns& found = patterns_[{caller, own}];
  found.directions = regular_directions(members.grid, pairs);
  // A stencil with corners reaches all ranks of a small grid too.
  found.to_all =
      goes_to_all(pairs, members.members.size()) && (found.directions.empty() || members.members.size() > 27);
  found.to_first = is_by_most([](const auto& entry) { return entry.first.second == 0; });
  found.from_first = is_by_most([](const auto& entry) { return entry.first.first == 0; });
  if ((found.to_first || found.from_first) && pairs.size() < 2 * members.members.size()) found.directions.clear();
}

void Classifier::classify_communicators() {
  std::map<TrafficKind, std::set<Progression>> shapes;
  std::vector<Progression> own;
  for (const Communicator& communicator : job_.trace->info().communicators) {
    const auto [kind, progression] = describe(job_, communicator);
    communicators_.push_back(kind);
    own.push_back(progression);
    if (progression.size > 1) shapes[kind].insert(progression);
  }
  for (std::size_t id = 0; id < own.size(); ++id) {
    TrafficKind& kind = communicators_[id];
    const std::set<Progression>& alike = shapes[kind];
    if (kind.pattern != irregular)
      kind.detail = static_cast<std::uint32_t>(std::distance(alike.begin(), alike.find(own[id])));
    if (own[id].size > 1) progressions_[kind] = own[id];
  }
}

std::optional<Transferred> Classifier::classify(RankId rank, const Operation& operation,
                                                OperationStream& stream) const {
  if (is_message(operation, rank)) return classify_message(rank, operation);
  if (operation.kind != OpKind::collective) return std::nullopt;
  const Communicator& communicator = job_.trace->info().communicators[operation.communicator];
  if (communicator.size() == 1) return std::nullopt;
  Transferred found{communicators_[operation.communicator],
                    stream.collective_call(operation, communicator).total().real() / communicator.size()};
  found.kind.collective = operation.collective;
  found.kind.caller = job_.caller_of(operation);
  return found;
}

Transferred Classifier::classify_message(RankId rank, const Operation& operation) const {
  const std::uint32_t own = job_.role_of[rank];
  Transferred found{{.pattern = scattered, .role = own, .caller = job_.caller_of(operation)}, operation.bytes.real()};
  TrafficKind& kind = found.kind;
  const Patterns& known = patterns_.at({kind.caller, own});
  const std::uint32_t from = job_.position_of[rank];
  const std::uint32_t to = job_.position_of[operation.peer];
  const std::optional<Direction> direction = direction_between(job_.roles[own].grid, from, to);
  const auto is_regular = [&](const Direction& other) { return axes_crossed(other) == axes_crossed(*direction); };
  if (job_.role_of[operation.peer] != own) {
    std::tie(kind.pattern, kind.detail) = std::pair(between_roles, job_.role_of[operation.peer]);
  } else if (known.to_all) {
    kind.pattern = to_all;
  } else if (direction && std::ranges::any_of(known.directions, is_regular)) {
    std::tie(kind.pattern, kind.detail, found.direction) = std::tuple(grid, axes_crossed(*direction), *direction);
  } else if (known.to_first && to == 0) {
    kind.pattern = to_first;
  } else if (known.from_first && from == 0) {
    kind.pattern = from_first;
  }
  return found;
}

std::vector<Direction> Classifier::directions_of(const TrafficKind& kind) const {
  std::vector<Direction> own;
  std::ranges::copy_if(patterns_.at({kind.caller, kind.role}).directions, std::back_inserter(own),
                       [&](const Direction& direction) { return axes_crossed(direction) == kind.detail; });
  return own;
}

double Classifier::ways_of(const TrafficKind& kind) const {
  const auto size = static_cast<double>(job_.roles[kind.role].members.size());
  double ways = 0;
  switch (kind.pattern) {
    case grid:
      for (const Direction& direction : directions_of(kind))
        ways += positions_with_neighbour(job_.roles[kind.role].grid, direction);
      return ways;
    case to_all: return size * (size - 1);
    case to_first:
    case from_first: return size - 1;
    case between_roles: return std::max(size, static_cast<double>(job_.roles[kind.detail].members.size()));
    default: return size;
  }
}

std::optional<Progression> Classifier::progression_of(const TrafficKind& kind) const {
  const auto found = progressions_.find(kind.family());
  return found == progressions_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace fabrisim::scaling
