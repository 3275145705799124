#pragma once

#include "tools/studies/describe/describe.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

struct MixPart {
  const Workload* workload;
  /// How often it runs, against the others.
  double weight = 1;
};

struct Contender {
  /// By workload.
  std::vector<ScenarioChoice> choices;
};

struct ComparePlan {
  std::vector<MixPart> mix;
  std::vector<Contender> contenders;
  std::uint32_t seeds = 3;
  std::vector<std::string> idle_allocations{"first", "random"};
  std::vector<std::string> busy_allocations{"random"};
  /// The most copies of a job that fill a busy machine; 0 for an idle one.
  std::uint32_t copies = ~std::uint32_t{0};
  bool checks_robustness = true;

  /// Of all the weights.
  [[nodiscard]] double share_of(std::size_t workload) const;
};

/// Over seeds and allocations.
struct Sampled {
  std::vector<double> times_s;

  [[nodiscard]] double mean() const;
  [[nodiscard]] double least() const;
  [[nodiscard]] double most() const;
  /// From the least to the most, as a share of the mean.
  [[nodiscard]] double spread() const { return mean() > 0 ? (most() - least()) / mean() : 0; }
};

enum Circumstances : std::uint8_t { when_busy, when_idle, faster_compute, assumed_worse, assumed_better, conditions };

inline constexpr double faster_compute_scale = 0.25;
inline constexpr double assumed_change = 0.2;
/// A smaller ratio of two times is no lead.
inline constexpr double least_lead = 1.02;

struct Contestant {
  std::string name;
  std::string topology;
  std::uint32_t nodes = 0;
  std::uint32_t switches = 0;
  std::uint32_t nics = 0;
  Inventory inventory;
  /// Keys and values that rest on no source.
  std::vector<std::pair<std::string, std::string>> assumed;
  /// By workload.
  std::vector<std::array<Sampled, conditions>> workloads;
  std::vector<TrialResult> samples;
  /// The weighted mean of the workloads.
  std::array<Sampled, conditions> mix;
  /// Of its prices; empty if it names none.
  std::string currency{};
  /// What its prices rest on, in words.
  std::string cost_source{};
  /// Its cost, unless the machines are priced in different currencies.
  std::optional<double> comparable_cost{};
};

struct Comparison {
  /// Quickest first.
  std::vector<Contestant> machines;
  std::vector<TrialResult> runs;
};

Comparison compare_machines(const ComparePlan& plan, const TrialRunner& runner);

/// Those that the machines with a cost name, each once.
std::vector<std::string> currencies_of(const std::vector<Contestant>& machines);
/// The inverse of the time when busy, over the comparable cost.
std::optional<double> speed_for_cost(const Contestant& machine);
/// Their ranges overlap, or their means are within 2%.
bool too_close_to_call(const Sampled& quicker, const Sampled& slower);

}  // namespace fabrisim
