#include <set>

#include "mpi_replay/scenario/system.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/conclusion.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

std::string collective_name(const CollectiveCall& call) {
  return fmt::format("{}{}", call.non_blocking ? "i" : "", name_of(call.kind));
}

bool is_for_leaders(const PointAdvice& advice) {
  return (advice.algorithm == "node-aware" || advice.algorithm == "shared-memory") && !advice.rule.empty() &&
         advice.rule != advice.algorithm;
}

std::string outcome_text(const PointAdvice& advice) {
  if (advice.rule.empty() && advice.time == advice.baseline) return advice.algorithm + " (own)";
  std::string name = advice.rule.empty() ? advice.algorithm : advice.rule;
  if (is_for_leaders(advice)) name = advice.algorithm + " with " + name;
  return fmt::format("{} {:.2f}x", name, advice.baseline.real() / advice.time.real());
}

std::string map_text(const CollectiveAdvice& advice) {
  std::map<Collective, std::map<Bytes, std::vector<std::string>>> maps;
  std::set<std::uint32_t> counts;
  for (std::size_t index = 0; index < advice.calls.size(); ++index) {
    const CollectiveCall& call = advice.calls[index].call;
    counts.insert(call.size);
    maps[call.kind][call.bytes].push_back(outcome_text(advice.points[index]));
  }
  std::string text;
  for (auto& [kind, by_size] : maps) {
    Table table("r" + std::string(counts.size(), 'l'));
    std::vector<std::string> heads{""};
    for (const std::uint32_t ranks : counts) heads.push_back(counted(ranks, "rank"));
    table.row(heads);
    for (auto& [bytes, cells] : by_size) {
      cells.insert(cells.begin(), show(bytes));
      table.row(cells);
    }
    text += table.section(name_of(kind));
  }
  return text;
}

std::string list_text(const CollectiveAdvice& advice) {
  Table table("lrrrrrl");
  table.row({"", "size", "ranks", "nodes", "calls", "one call"});
  for (std::size_t index = 0; index < advice.calls.size(); ++index) {
    const CollectivePoint& point = advice.calls[index];
    const Bytes bytes = point.call.bytes;
    table.row({collective_name(point.call), (point.least == bytes ? "" : show(point.least) + " to ") + show(bytes),
               with_commas(point.call.size), with_commas(point.nodes), with_commas(point.calls),
               show(advice.points[index].time), outcome_text(advice.points[index])});
  }
  return "\n" + table.text();
}

const char* promise_text(Promise promise) {
  if (promise == Promise::operators_commute) return "every operator commutes";
  return promise == Promise::operators_predefined ? "every operator is one of MPI's own"
                                                  : "in each broadcast, all ranks' datatypes have one size";
}

/// NCCL's winners are rules, and the workload is replayed with them, even if no file was asked for.
bool has_rules(const CollectiveAdvice& advice) { return advice.file || advice.system->library.ccl; }

std::string on_the_workload(const CollectiveAdvice& advice) {
  const Time before = advice.baseline.time;
  const Time after = advice.tuned.time;
  if (after == before)
    return fmt::format("Keep the library's own choices, with which the run takes {}: no rule made it quicker{}.",
                       show(before), advice.file ? ", so the file changes none" : "");
  const char* const means = advice.file ? "lines below" : "rules";
  if (after.real() > 0.995 * before.real())
    return fmt::format("The run takes {}, and the {} gain less than 0.5% of that.", show(before), means);
  return fmt::format("With the {} the run takes {}, against {} with the library's own choices ({:+.1f}%).", means,
                     show(after), show(before), 100 * (after.real() / before.real() - 1));
}

Report collectives_table(const CollectiveAdvice& advice) {
  const System& system = *advice.system;
  Json::array_t rows;
  for (std::size_t index = 0; index < advice.calls.size(); ++index) {
    const CollectivePoint& point = advice.calls[index];
    const auto& [own, baseline, algorithm, time, rule] = advice.points[index];
    Json row{{"collective", collective_name(point.call)},
             {"nodes", point.nodes},
             {"ranks", point.call.size},
             {"bytes", point.call.bytes},
             {"algorithm", algorithm},
             {"time_s", time},
             {"baseline_algorithm", own},
             {"baseline_s", baseline},
             {"rule", rule}};
    if (advice.scenario.workload) row.update({{"least_bytes", point.least}, {"calls", point.calls}});
    rows.emplace_back(row);
  }
  const std::uint32_t ppn = advice.scenario.layout.ranks_per_node;
  Report report{
      {{"machine", system.machine.name}, {"library", system.library.name}, {"ppn", ppn}, {"rows", rows}},
      fmt::format("The quickest algorithm, and its speed-up over the library's own choice, at {} a node on {}\n",
                  counted(ppn, "rank"), system.machine.name)};
  report.text += advice.scenario.workload ? list_text(advice) : map_text(advice);
  if (!advice.scenario.workload) return report;
  report.data = json_joined({{"workload", advice.scenario.workload->info().name}}, report.data);
  report.data["baseline"] = {{"time_s", advice.baseline.time}};
  report.data["best"] = {{"time_s", has_rules(advice) ? Json(advice.tuned.time) : Json()}};
  return report;
}

void add_ccl_verdict(const CollectiveAdvice& advice, std::vector<std::string>& sentences) {
  const System& system = *advice.system;
  for (const auto& [key, name] : {std::pair("ccl.algorithms", "NCCL_ALGO"), {"ccl.protocols", "NCCL_PROTO"}}) {
    if (const auto given = system.settings.values().find(key); given != system.settings.values().end())
      sentences.push_back(fmt::format("Only what {}={} allows was tried, since no rule can overrule it.", name,
                                      join(given->second.words, ",")));
  }
  if (std::ranges::all_of(advice.points, &std::string::empty, &PointAdvice::rule)) {
    sentences.push_back(fmt::format("Run without a tuner plug-in: no rule has a sure gain of 5%{}{}.",
                                    advice.scenario.workload ? " that shortens the run" : "",
                                    advice.file ? ", so the file has no rows" : ""));
    return;
  }
  const bool is_rccl = system.library.name == "rccl" || system.machine.gpu.architecture == GpuArchitecture::cdna;
  sentences.push_back(fmt::format(
      "A name is an algorithm, a protocol and, if fewer are quicker, the channels. The library's own choice is that "
      "of NCCL 2.30's tables{}, so confirm a gain with nccl-tests before you rely on it.",
      is_rccl ? ", where RCCL has its own" : ", and other releases differ"));
  if (!advice.file) {
    sentences.emplace_back("Add --emit nccl -o FILE to get these rules as a file.");
    return;
  }
  sentences.emplace_back(
      "The lines need the plug-in in NCCL's sources, plugins/tuner/example, on every node's LD_LIBRARY_PATH. Do not "
      "build it as it comes: change its `*nChannels = 1` to 0, or every call for which no row gives channels runs on "
      "one, many times slower. Delete its example `constants` too. It takes the place of any other tuner plug-in.");
}

std::vector<std::string> collectives_verdict(const CollectiveAdvice& advice) {
  const auto count_of = [&](auto holds) { return std::count_if(advice.points.begin(), advice.points.end(), holds); };
  std::vector<std::string> sentences;
  if (advice.scenario.workload && has_rules(advice)) sentences.push_back(on_the_workload(advice));
  sentences.push_back(fmt::format(
      "The winners beat the library's own choice by over 5% at {} of {}. A time is that of one call, until its last "
      "rank ends.",
      count_of([](const PointAdvice& point) { return point.time.real() < 0.95 * point.baseline.real(); }),
      counted(std::ssize(advice.points), "point")));
  if (advice.system->library.ccl) add_ccl_verdict(advice, sentences);
  if (advice.environment.empty()) return sentences;
  sentences.emplace_back(
      fmt::format("The file has rules only for the rank counts and sizes that were tried.{}",
                  std::any_of(advice.points.begin(), advice.points.end(), is_for_leaders)
                      ? " A rule for the nodes' leaders holds for any group of that many leaders, or ranks."
                      : ""));
  if (advice.sets_han_aside) {
    const auto losses =
        count_of([](const PointAdvice& point) { return point.time.real() > 1.05 * point.baseline.real(); });
    sentences.push_back(fmt::format(
        "Use the lines only in jobs of the sizes that were tried. They set Open MPI 5's component han aside, which "
        "would "
        "hide these calls from the rules, and it then leaves every call to the choices of Open MPI 4.1. Those can be "
        "several times slower in a larger job.{}",
        losses == 0
            ? ""
            : fmt::format(" Here the lines gain on the whole, but han is quicker at {}.", counted(losses, "point"))));
  }
  for (const Promise promise : advice.promises) {
    sentences.push_back(fmt::format("Use the file for this program alone. It relies on what the trace shows: {}.",
                                    promise_text(promise)));
  }
  return sentences;
}

}  // namespace

Report report_of(const CollectiveAdvice& advice) {
  Report report = collectives_table(advice);
  std::vector<std::string> lines;
  lines.reserve(advice.environment.size());
  for (const auto& [name, value] : advice.environment)
    lines.push_back(fmt::format("export {}={}", name, shell_word(value)));
  std::vector<std::string> verdict = collectives_verdict(advice);
  if (!advice.left_out_above.zero())
    verdict.push_back(fmt::format("Calls that {} over {} in all were left out; name their --sizes to have them.",
                                  advice.system->library.ccl ? "have a buffer of" : "move",
                                  show(advice.left_out_above)));
  conclude(report, advice, verdict, lines);
  return report;
}

}  // namespace fabrisim
