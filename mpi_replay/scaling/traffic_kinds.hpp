#pragma once

#include <set>

#include "mpi_replay/scaling/recorded_job.hpp"

namespace fabrisim::scaling {

/// What messages or collectives must share to be counted together, in every recording.
struct TrafficKind {
  enum class Pattern : std::uint8_t {
    // Of messages.
    grid,
    to_all,
    to_first,
    from_first,
    between_roles,
    scattered,
    // Of collectives: on all ranks, on a whole role, and on parts of it that are runs, strides or neither.
    world,
    role,
    rows,
    columns,
    irregular,
  };

  Pattern pattern = Pattern::grid;
  /// Of the sender, or of the communicator's members.
  std::uint32_t role = 0;
  /// The receiver's role, a bit for each axis that a message crosses, or which of the role's splits it is on.
  std::uint32_t detail = 0;
  Collective collective = Collective::barrier;
  CallerId caller = 0;

  auto operator<=>(const TrafficKind&) const = default;
  [[nodiscard]] bool is_collective() const { return pattern >= Pattern::world; }
  /// The same for all that is on one communicator, or has one pattern.
  [[nodiscard]] TrafficKind family() const { return {pattern, role, pattern == Pattern::grid ? 0 : detail}; }
};

/// One operation's traffic.
struct Transferred {
  TrafficKind kind;
  /// Of a collective with many sizes, the mean.
  double bytes = 0;
  Direction direction{};
};

/// The members of a communicator, as positions in their role.
struct Progression {
  std::uint32_t size = 0;
  std::uint32_t stride = 0;
  auto operator<=>(const Progression&) const = default;
};

/// Tells the kind of each operation of one recording.
class Classifier {
 public:
  /// The `reference` is that of the largest recording, which decides each caller's patterns; null for that one itself.
  Classifier(const RecordedJob& job, const Classifier* reference);

  /// Nothing if it moves no data between ranks.
  [[nodiscard]] std::optional<Transferred> classify(RankId rank, const Operation& operation,
                                                    OperationStream& stream) const;
  /// Of messages on the grid: the directions that the largest recording has.
  [[nodiscard]] std::vector<Direction> directions_of(const TrafficKind& kind) const;
  /// How many messages of this kind there are if each sender sends one each way.
  [[nodiscard]] double ways_of(const TrafficKind& kind) const;
  /// Of the communicators of this family; nothing if the recording has none.
  [[nodiscard]] std::optional<Progression> progression_of(const TrafficKind& kind) const;

 private:
  struct Patterns {
    std::set<Direction> directions;
    bool to_all = false;
    bool to_first = false;
    bool from_first = false;
  };

  void find_patterns(CallerId caller, std::uint32_t role);
  void classify_communicators();
  [[nodiscard]] Transferred classify_message(RankId rank, const Operation& operation) const;

  const RecordedJob& job_;
  /// By caller and role.
  std::map<std::pair<CallerId, std::uint32_t>, Patterns> patterns_;
  /// By CommunicatorId.
  std::vector<TrafficKind> communicators_;
  std::map<TrafficKind, Progression> progressions_;
};

}  // namespace fabrisim::scaling
