#include <fmt/format.h>

#include "tools/studies/collectives/tuned_library.hpp"

namespace fabrisim {
namespace {

class TunedMpi final : public TunedLibrary {
 public:
  explicit TunedMpi(const CollectiveSearch& search) : search_(search), format_(*search.format) {}

  [[nodiscard]] double gaining() const override { return 0.99; }
  [[nodiscard]] bool may_bridge(Time time, Time plain) const override {
    return time.real() * gaining() <= plain.real();
  }

  [[nodiscard]] std::string choice(const CollectiveTrial& trial, const LibraryChange& change) const override {
    return std::string(trial.choice(trial.library(change).collectives).name);
  }

  [[nodiscard]] RuleScope scope_of(const CollectiveTrial& trial) const override {
    CollectiveSelection plain = trial.selection();
    plain.set_han_aside();
    const CollectivePoint& point = trial.point();
    const bool by_leaders = plain.tunes_within_levels() && trial.choice(plain).goes_by_node();
    return {point.call.kind, by_leaders ? point.nodes : point.call.size};
  }

  /// Neither library's file reaches non-blocking calls as it does the others.
  [[nodiscard]] std::vector<std::string> rules_for(const CollectiveTrial& trial) const override {
    const CollectiveCall& call = trial.point().call;
    if (call.non_blocking || scope_of(trial).ranks == 1) return {};
    std::vector<std::string> rules;
    for (const RealAlgorithm& known : format_.algorithms) {
      const bool is_safe = known.needs == Promise::none || std::ranges::count(search_.promises, known.needs) > 0;
      if (known.kind == call.kind && is_safe) rules.emplace_back(known.ours);
    }
    return rules;
  }

  [[nodiscard]] std::vector<std::string> variants_of(const CollectiveTrial& /*trial*/,
                                                     const std::string& /*rule*/) const override {
    return {};
  }

  [[nodiscard]] LibraryChange with_rule(const CollectiveTrial& trial, const std::string& rule) const override {
    if (rule.empty()) return [](Library& library) { library.collectives.set_han_aside(); };
    const RealAlgorithm& algorithm = format_.algorithm(trial.point().call.kind, rule);
    return [kind = algorithm.kind,
            text = fmt::format("{} if ranks = {}{}{}", rule, scope_of(trial).ranks,
                               algorithm.condition.empty() ? "" : " and ", algorithm.condition)](Library& library) {
      library.collectives.set_han_aside();
      library.collectives.add_tuning_rules(kind, {text});
    };
  }

  void write(const RuleRanges& ranges, CollectiveAdvice& advice) const override {
    Winners winners;
    for (const auto& [scope, by_size] : ranges) {
      winners[scope.kind][scope.ranks] = by_size;
      for (const auto& [bytes, name] : by_size) {
        const Promise needs = name.empty() ? Promise::none : format_.algorithm(scope.kind, name).needs;
        if (needs != Promise::none && std::ranges::count(advice.promises, needs) == 0) advice.promises.push_back(needs);
      }
    }
    const std::shared_ptr<const System> system = search_.scenario.machine.resolve();
    const CollectiveSelection& own = system->library.collectives;
    advice.file = format_.write(winners, own.segment());
    if (!format_.enabler.empty()) advice.environment.push_back(enabler_of(format_));
    // Where they are built, these components come before `tuned` too.
    if (format_.name == "openmpi" && (!winners.empty() || advice.sets_han_aside))
      advice.environment.emplace_back("OMPI_MCA_coll",
                                      !advice.sets_han_aside && own.uses_han() ? "^hcoll,ucc" : "^han,hcoll,ucc");
  }

 private:
  const CollectiveSearch& search_;
  const TuningFormat& format_;
};

}  // namespace

std::unique_ptr<TunedLibrary> tuned_mpi(const CollectiveSearch& search) { return std::make_unique<TunedMpi>(search); }

}  // namespace fabrisim
