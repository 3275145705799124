#pragma once

#include <string_view>
#include <vector>

#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

/// One line of a selection table: "ring if ranks >= 8 and total < 512KiB and not power-of-two".
class Rule {
 public:
  /// Throws InputError without a place.
  Rule(Collective kind, std::string_view text);

  [[nodiscard]] const NamedAlgorithm& algorithm() const { return *algorithm_; }
  [[nodiscard]] bool holds_for(const CollectiveCall& call) const;

 private:
  struct Condition {
    std::int64_t (*measure)(const CollectiveCall&);
    std::int64_t least;
    std::int64_t most;
  };
  static Condition parse_condition(std::span<const std::string_view> words);

  const NamedAlgorithm* algorithm_ = nullptr;
  std::vector<Condition> conditions_;
};

}  // namespace fabrisim
