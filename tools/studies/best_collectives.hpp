#pragma once

#include "protocols/collectives/tuning/tuning_file.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

struct CollectivePoint {
  Collective kind = Collective::barrier;
  std::uint32_t nodes = 0;
  Bytes bytes;
  std::string winner{};
  /// Of one call that all ranks start together: with the library's own choice, and with the winners in place.
  Time baseline{};
  Time time{};
  void fields(auto& pass) { pass(kind, nodes, bytes, winner, baseline, time); }
};

struct CollectivePlan {
  /// Its ranks a node must be set.
  ScenarioChoice choice;
  std::vector<CollectivePoint> points;
  /// If set, only what that library has is tried, and the times are those with its file loaded.
  const TuningFormat* format = nullptr;
};

struct CollectiveAdvice {
  std::vector<CollectivePoint> points;
  std::string file;
};

CollectiveAdvice tune_collectives(const CollectivePlan& plan, const Laboratory& laboratory);

}  // namespace fabrisim
