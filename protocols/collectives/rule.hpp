#pragma once

#include <string_view>
#include <vector>

#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

/// An algorithm with its options, which are 0 where they are not given.
struct AlgorithmChoice {
  const NamedAlgorithm* algorithm = nullptr;
  Bytes segment{};
  std::uint32_t width = 0;
};

/// One line of a selection table: "ring segment 8KiB if ranks >= 8 and total < 512KiB and not power-of-two".
class Rule {
 public:
  /// Throws InputError, to which the caller adds the file and line.
  Rule(Collective kind, std::string_view text);

  [[nodiscard]] const AlgorithmChoice& choice() const { return choice_; }
  [[nodiscard]] const NamedAlgorithm& algorithm() const { return *choice_.algorithm; }
  [[nodiscard]] bool holds_for(const CollectiveCall& call) const;

 private:
  struct Condition {
    std::int64_t (*measure)(const CollectiveCall&);
    std::int64_t least;
    std::int64_t most;
  };
  static Condition parse_condition(std::span<const std::string_view> words);
  void parse_option(std::span<const std::string_view> words);

  AlgorithmChoice choice_;
  std::vector<Condition> conditions_;
};

/// What an algorithm does with a call that it is not made for: "ring to recursive-doubling if fewer-than-ranks".
struct Handover {
  const NamedAlgorithm* from;
  Rule rule;

  /// Throws InputError, to which the caller adds the file and line.
  static Handover parse(Collective kind, std::string_view text);
};

}  // namespace fabrisim
