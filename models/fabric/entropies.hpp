#pragma once

#include <vector>

#include "models/machine/machine.hpp"

namespace fabrisim {

/// Chooses the entropy of each packet of one connection. Flows and oblivious spraying go through the values in turn.
/// `bitmap` passes over a value once for a mark, and four times for a trim. `reps` (Bonato et al., 2024) uses again
/// those that came back unmarked, and otherwise draws one. `mixed` does that too, but otherwise goes by the bitmap.
class Entropies {
 public:
  enum class Feedback : std::uint8_t { clear = 0, marked = 1, trimmed = 4 };

  Entropies(const SteeringSpec& spec, Random random);

  /// The one whose turn is next. Under `ecmp`, that is the next packet's flow.
  [[nodiscard]] std::uint32_t in_turn() const { return turn_; }
  std::uint32_t take();
  void note(std::uint32_t entropy, Feedback feedback);

 private:
  std::uint32_t take_turn() { return std::exchange(turn_, (turn_ + 1) % count_); }

  Random random_;
  std::uint32_t count_;
  std::uint32_t turn_;
  SteeringSpec::Balance balance_;
  /// By value, the turns that it will miss. It is empty until one has to.
  std::vector<std::uint8_t> penalties_;
  /// Oldest first.
  std::vector<std::uint8_t> clear_;
};

}  // namespace fabrisim
