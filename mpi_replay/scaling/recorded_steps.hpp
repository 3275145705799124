#pragma once

#include "mpi_replay/scaling/census.hpp"

namespace fabrisim::scaling {

/// Messages or calls of one kind, of like sizes, that go one way.
struct Part {
  TrafficKind kind;
  Direction direction{};
  /// Their quantiles among the kind's sizes. Other recordings have the same messages at the same quantiles.
  double from = 0;
  double to = 1;
  auto operator<=>(const Part&) const = default;
};

/// What becomes one step of the model, summed over some of its runs.
struct RecordedStep {
  enum class Action : std::uint8_t { compute, transfer, wait };

  Action action = Action::compute;
  std::uint32_t role = 0;
  std::int64_t runs = 1;
  /// Each with its count.
  std::map<Part, double> parts{};
  /// Before the receive that precedes the sends, from there to the sends, and between those and the waits.
  std::map<WorkKind, double> early{};
  std::map<WorkKind, double> work{};
  std::map<WorkKind, double> overlap{};
  /// Its first call, as it was recorded.
  Operation first{};
  CallerId caller = 0;
  /// Of that call's size.
  int magnitude = 0;
  /// Of messages to all: each is waited for before the next.
  bool in_turn = false;

  void add(const RecordedStep& other);
  /// The same for two that one step can stand for. A coarse one heeds neither the call site nor the directions.
  [[nodiscard]] std::uint64_t symbol(bool is_coarse) const;
  [[nodiscard]] const TrafficKind& kind() const { return parts.begin()->first.kind; }
};

/// The program's steps in order. Each kind of traffic comes from one rank that has it: most from a rank inside the
/// first role's grid. The steps of other ranks are put in where they meet that one.
std::vector<RecordedStep> steps_of(const Census& census);

}  // namespace fabrisim::scaling
