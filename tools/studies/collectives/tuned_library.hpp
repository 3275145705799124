#pragma once

#include "tools/studies/collectives/best_collectives.hpp"

namespace fabrisim {

/// The calls that a rule is for, but for their sizes.
struct RuleScope {
  Collective kind = Collective::barrier;
  /// The rank count that a file is asked about: the call's own, or that of its nodes' leaders.
  std::uint32_t ranks = 0;
  /// NVLink domains; 0 where a file cannot tell.
  std::uint32_t domains = 0;
  bool operator==(const RuleScope&) const = default;
  bool operator<(const RuleScope& other) const {
    return std::tie(kind, ranks, domains) < std::tie(other.kind, other.ranks, other.domains);
  }
  void fields(auto& pass) { pass(kind, ranks, domains); }
};

/// By the size of a call: the rule from there up to the next size. An empty one keeps the library's own choice.
using RuleRanges = std::map<RuleScope, std::map<Bytes, std::string>>;

/// What the search for a file of rules must know of the library that reads it. A rule goes by the name that reports
/// give its algorithm.
class TunedLibrary {
 public:
  virtual ~TunedLibrary() = default;

  /// A rule must take less than this share of the time without it.
  [[nodiscard]] virtual double gaining() const = 0;
  /// Whether a rule with this time may hold for a size between two points.
  [[nodiscard]] virtual bool may_bridge(Time time, Time plain) const = 0;
  /// The algorithm that the trial's call gets after a change.
  [[nodiscard]] virtual std::string choice(const CollectiveTrial& trial, const LibraryChange& change) const = 0;
  [[nodiscard]] virtual RuleScope scope_of(const CollectiveTrial& trial) const = 0;
  /// Those that are safe for the call.
  [[nodiscard]] virtual std::vector<std::string> rules_for(const CollectiveTrial& trial) const = 0;
  /// Narrower forms of the quickest rule, each of which must gain on it in turn.
  [[nodiscard]] virtual std::vector<std::string> variants_of(const CollectiveTrial& trial,
                                                             const std::string& rule) const = 0;
  /// Loads a file with this one rule, or with none.
  [[nodiscard]] virtual LibraryChange with_rule(const CollectiveTrial& trial, const std::string& rule) const = 0;
  /// Sets the advice's file and promises, and the variables that must go with the one that names the file.
  virtual void write(const RuleRanges& ranges, CollectiveAdvice& advice) const = 0;
};

/// Open MPI or MPICH, as the search's format says. The search must outlive it.
std::unique_ptr<TunedLibrary> tuned_mpi(const CollectiveSearch& search);
std::unique_ptr<TunedLibrary> tuned_ccl();

/// The name and the value of a format's `enabler`.
inline std::pair<std::string, std::string> enabler_of(const TuningFormat& format) {
  const std::size_t equals = format.enabler.find('=');
  return {std::string(format.enabler.substr(0, equals)), std::string(format.enabler.substr(equals + 1))};
}

/// The one of NCCL's tuned collectives that serves this kind, if any does.
std::optional<Collective> tuned_by_ccl_as(Collective kind);
/// What NCCL takes for the size of such a call: its whole buffer.
Bytes ccl_buffer(Collective kind, std::uint32_t ranks, Bytes bytes);

}  // namespace fabrisim
