#include "protocols/ccl/tuner_file.hpp"
#include "protocols/ccl/tuning_model.hpp"
#include "tools/studies/collectives/tuned_library.hpp"

namespace fabrisim {
namespace {

constexpr std::string_view tuner_file_head =
    "# For NCCL's example tuner plug-in. Build it with `*nChannels = 0` in place of `*nChannels = 1`, or calls "
    "without\n"
    "# a number of channels here get only one. Sizes are whole buffers, and nodes are NVLink domains.\n";

class TunedCcl final : public TunedLibrary {
 public:
  /// The model knows least of the algorithms that NCCL does not choose, since few measurements force them.
  [[nodiscard]] double gaining() const override { return 0.95; }
  [[nodiscard]] bool may_bridge(Time time, Time plain) const override {
    return time == plain || time.real() < gaining() * plain.real();
  }

  /// With the channels only if a rule has set them.
  [[nodiscard]] std::string choice(const CollectiveTrial& trial, const LibraryChange& change) const override {
    CclProfile profile = *trial.library(change).ccl;
    CclChoice made = choice_under(trial, profile);
    for (TunerRule& rule : profile.rules) rule.choice.channels = 0;
    if (made == choice_under(trial, profile)) made.channels = 0;
    return name_of(made);
  }

  [[nodiscard]] RuleScope scope_of(const CollectiveTrial& trial) const override {
    return {kind_of(trial), trial.point().call.size, layout_of(trial, *trial.system().library.ccl).domains.nodes()};
  }

  /// As in NCCL, a rule is passed over if NCCL_ALGO or NCCL_PROTO excludes it.
  [[nodiscard]] std::vector<std::string> rules_for(const CollectiveTrial& trial) const override {
    std::vector<std::string> rules;
    for (const CclChoice pair : ccl_candidates(layout_of(trial, *trial.system().library.ccl), kind_of(trial))) {
      if (const std::string rule = name_of(pair); choice(trial, with_rule(trial, rule)) == rule) rules.push_back(rule);
    }
    return rules;
  }

  /// Half the channels, a quarter, and so on.
  [[nodiscard]] std::vector<std::string> variants_of(const CollectiveTrial& trial,
                                                     const std::string& rule) const override {
    std::vector<std::string> rules;
    for (CclChoice fewer = choice_under(trial, *trial.library(with_rule(trial, rule)).ccl); (fewer.channels /= 2) > 0;)
      rules.push_back(name_of(fewer));
    return rules;
  }

  [[nodiscard]] LibraryChange with_rule(const CollectiveTrial& trial, const std::string& rule) const override {
    if (rule.empty()) return {};
    return [row = TunerRule{kind_of(trial), Bytes(), Bytes(std::numeric_limits<std::int64_t>::max()),
                            ccl_choice_named(rule)}](Library& library) {
      auto profile = std::make_shared<CclProfile>(*library.ccl);
      profile->rules = {row};
      library.ccl = std::move(profile);
    };
  }

  void write(const RuleRanges& ranges, CollectiveAdvice& advice) const override {
    std::vector<TunerRule> rows;
    for (const auto& [scope, by_size] : ranges) {
      // The last range is always the library's own.
      for (auto range = by_size.begin(); range != by_size.end(); ++range) {
        if (range->second.empty()) continue;
        rows.push_back({scope.kind, ccl_buffer(scope.kind, scope.ranks, range->first),
                        ccl_buffer(scope.kind, scope.ranks, std::next(range)->first - Bytes(1)),
                        ccl_choice_named(range->second), scope.domains, scope.ranks});
      }
    }
    advice.file = std::string(tuner_file_head) + tuner_file_text(rows);
  }

 private:
  static Collective kind_of(const CollectiveTrial& trial) {
    const Collective kind = trial.point().call.kind;
    return tuned_by_ccl_as(kind).value_or(kind);
  }

  static CclLayout layout_of(const CollectiveTrial& trial, const CclProfile& profile) {
    return {trial.system().machine, profile, trial.placement(), trial.members()};
  }

  static CclChoice choice_under(const CollectiveTrial& trial, const CclProfile& profile) {
    const CollectiveCall& call = trial.point().call;
    return choose_ccl_algorithm(layout_of(trial, profile), kind_of(trial), ccl_buffer(call.kind, call.size, call.bytes))
        .choice;
  }
};

}  // namespace

std::unique_ptr<TunedLibrary> tuned_ccl() { return std::make_unique<TunedCcl>(); }

std::optional<Collective> tuned_by_ccl_as(Collective kind) {
  if (kind == Collective::reduce_scatter) return Collective::reduce_scatter_block;
  return std::ranges::count(ccl_collectives, kind) > 0 ? std::optional(kind) : std::nullopt;
}

Bytes ccl_buffer(Collective kind, std::uint32_t ranks, Bytes bytes) {
  return kind >= Collective::allgather ? bytes * ranks : bytes;
}

}  // namespace fabrisim
