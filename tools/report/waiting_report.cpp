#include "tools/report/waiting_report.hpp"

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t calls_in_json = 100;
constexpr std::size_t calls_in_text = 8;

/// The rows of one call and site, and of one kind of wait, summed over those who caused it.
struct CallSum {
  CallTime total;
  /// Longest first.
  std::vector<CallTime> by_culprit{};
  /// Of `WaitKind::none`: in all kinds of wait.
  double waiting_s = 0;
};

class CallTables {
 public:
  explicit CallTables(const Result& run) : run_(run), info_(run.scenario().workload->info()) {
    // The rows are in order: a call's total comes before its waits.
    for (const CallTime& row : run.calls) {
      if (row.kind == WaitKind::none) calls_.push_back({row});
      if (row.kind == WaitKind::none || row.time_ps <= 0) continue;
      calls_.back().waiting_s += row.time_s();
      const CallTime group{row.call, row.site, row.kind};
      if (waits_.empty() || waits_.back().total.key() != group.key()) waits_.push_back({group});
      waits_.back().total.time_ps += row.time_ps;
      waits_.back().by_culprit.push_back(row);
    }
    for (CallSum& wait : waits_) std::ranges::stable_sort(wait.by_culprit, std::greater(), &CallTime::time_s);
    for (auto* const sums : {&calls_, &waits_}) {
      std::ranges::stable_sort(*sums, std::greater(), [](const CallSum& sum) { return sum.total.time_s(); });
      if (sums->size() > calls_in_json) sums->resize(calls_in_json);
    }
  }

  void add_calls(Report& report) const {
    Json::array_t rows;
    Table table("lrrrrl");
    table.row({"", "calls", "time", "of the run", "waiting", "at"});
    for (const auto& [total, culprits, waiting_s] : calls_) {
      rows.push_back(json_joined(named(total), {{"calls", total.calls},
                                                {"bytes", total.bytes},
                                                {"time_s", mean(total.time_s())},
                                                {"waiting_s", mean(waiting_s)}}));
      if (rows.size() > calls_in_text || total.time_ps <= 0) continue;
      table.row({info_.call_names[total.call], with_commas(total.calls), show_seconds(mean(total.time_s())),
                 percent(share(total)), show_seconds(mean(waiting_s)), info_.sites[total.site]});
    }
    report.data["calls"] = rows;
    if (!rows.empty()) report.text += table.section("Time by call, on the mean rank");
  }

  void add_waits(Report& report) const {
    Json::array_t rows;
    Table table("lrrlll");
    for (const CallSum& wait : waits_) {
      const CallTime& total = wait.total;
      const std::string kind(wait_names.at(static_cast<std::size_t>(total.kind)));
      rows.push_back(json_joined(named(total),
                                 {{"kind", kind}, {"time_s", mean(total.time_s())}, {"caused_by", culprits_of(wait)}}));
      if (rows.size() > calls_in_text || share(total) < 0.001) continue;
      table.row({info_.call_names[total.call], show_seconds(mean(total.time_s())), percent(share(total)), kind,
                 "for " + culprits_in_words(wait), info_.sites[total.site]});
    }
    report.data["waits"] = rows;
    report.text += table.section("Waiting for other ranks");
  }

  /// Nothing unless it is 2% of the run.
  [[nodiscard]] std::optional<std::string> worst_wait() const {
    if (waits_.empty() || share(waits_[0].total) < 0.02) return std::nullopt;
    const CallTime& total = waits_[0].total;
    return fmt::format("Ranks spend {} of the run waiting in {}{}, for {}.", percent(share(total)),
                       info_.call_names[total.call], total.site == 0 ? "" : " at " + info_.sites[total.site],
                       culprits_in_words(waits_[0]));
  }

 private:
  [[nodiscard]] double mean(double sum) const { return std::max(0.0, sum) / info_.ranks; }
  [[nodiscard]] double share(const CallTime& total) const {
    return run_.time.zero() ? 0 : mean(total.time_s()) / to_seconds(run_.time);
  }
  [[nodiscard]] Json named(const CallTime& row) const {
    return {{"call", info_.call_names[row.call]}, {"site", row.site == 0 ? Json() : Json(info_.sites[row.site])}};
  }

  /// Up to ten, each with a tenth of the worst one's part.
  static std::vector<RankId> culprits_of(const CallSum& wait) {
    std::vector<RankId> ranks;
    for (const CallTime& row : wait.by_culprit) {
      if (ranks.size() < 10 && 10 * row.time_ps >= wait.by_culprit[0].time_ps) ranks.push_back(row.culprit);
    }
    return ranks;
  }

  /// Names ranks only if up to three cause half of it.
  static std::string culprits_in_words(const CallSum& wait) {
    std::vector<std::string> ranks;
    double named_s = 0;
    for (const CallTime& row : wait.by_culprit) {
      if (ranks.size() == 3 || named_s >= 0.8 * wait.total.time_s()) break;
      ranks.push_back(std::to_string(row.culprit));
      named_s += row.time_s();
    }
    if (2 * named_s < wait.total.time_s()) return fmt::format("many ranks, most of all {}", ranks[0]);
    return fmt::format("rank{} {}", ranks.size() > 1 ? "s" : "", join(ranks));
  }

  const Result& run_;
  const WorkloadInfo& info_;
  std::vector<CallSum> calls_;
  std::vector<CallSum> waits_;
};

}  // namespace

Report waiting_report(const Explanation& explanation, std::vector<std::string>& verdict) {
  Report report;
  const CallTables tables(explanation.run);
  tables.add_calls(report);
  tables.add_waits(report);
  if (const auto sentence = tables.worst_wait()) verdict.push_back(*sentence);
  report.data["efficiency"] = Json();
  if (explanation.efficiency) {
    const auto [balance, serialisation, transfer] = *explanation.efficiency;
    const double parallel = balance * serialisation * transfer;
    report.data["efficiency"] = {
        {"load_balance", balance}, {"serialisation", serialisation}, {"transfer", transfer}, {"parallel", parallel}};
    report.text +=
        Table("lrl")
            .row({"load balance", percent(balance), "the mean rank's total computing, over the busiest one's"})
            .row({"serialisation", percent(serialisation), "what is left after ranks wait for each other in turn"})
            .row({"transfer", percent(transfer), "what is left after moving the data"})
            .row({"parallel", percent(parallel), "their product"})
            .section("Efficiency");
    if (serialisation < 0.9) {
      verdict.push_back(fmt::format(
          "Without transfer times the busiest rank would still wait for {} of the run, since imbalance moves between "
          "ranks or phases, or ranks work in turn. Equal totals of computing do not mend that.",
          percent(1 - serialisation)));
    }
  }
  report.data["latency_tolerance_s"] = explanation.latency_tolerance;
  if (explanation.latency_tolerance) {
    verdict.push_back(
        fmt::format("With {} more latency between nodes, the run is 5% slower.", show(*explanation.latency_tolerance)));
  }
  return report;
}

}  // namespace fabrisim
