#pragma once

#include "protocols/tuning/tuning_file.hpp"
#include "tools/studies/collectives/collective_trial.hpp"

namespace fabrisim {

struct CollectivePlan {
  /// Its ranks a node must be set.
  ScenarioChoice choice;
  /// By kind, rank count and size.
  std::vector<CollectivePoint> points;
  /// If set, only what that library's file can safely name is tried, and the times are those with the file loaded.
  const TuningFormat* format = nullptr;
  /// What the program is known to keep to.
  std::vector<Promise> promises{};
  /// If the points are a workload's. It is then replayed with the file, and the rules hold only for its own sizes.
  const Workload* workload = nullptr;
};

struct PointAdvice {
  /// The library's own choice, and its time.
  std::string own;
  Time baseline;
  /// The same with the advice in place.
  std::string algorithm;
  Time time;
  /// The algorithm that a rule gives it, or its nodes' leaders; empty for none.
  std::string rule{};
  void fields(auto& pass) { pass(own, baseline, algorithm, time, rule); }
};

struct CollectiveAdvice {
  /// In the order of the plan's.
  std::vector<PointAdvice> points;
  std::string file{};
  /// Each `NAME=VALUE` that a job needs beside the one that names the file.
  std::vector<std::string> environment{};
  /// Those that the file relies on.
  std::vector<Promise> promises{};
  bool sets_han_aside = false;
  /// Of the workload: with the library's own choices, and with the file.
  TrialResult baseline{};
  TrialResult tuned{};
};

/// A rule is written only where it gains, and only for the rank counts and sizes that were tried.
CollectiveAdvice tune_collectives(const CollectivePlan& plan, const TrialRunner& runner);

}  // namespace fabrisim
