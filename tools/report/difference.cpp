#include "tools/report/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/changed_settings.hpp"
#include "tools/report/table.hpp"
#include "tools/report/verdict.hpp"

namespace fabrisim {
namespace {

std::string signed_time(double seconds) { return (seconds < 0 ? "-" : "+") + show_seconds(std::abs(seconds)); }

/// Hosts whose ranks compute over a tenth longer than the same ranks did in the other run, beyond what the median rank
/// does.
void add_slow_hosts(const Stored& run, const Stored& other, const char* which, const std::string& name,
                    Json::array_t& found) {
  const Sheet& ranks = sheet_named(run.sheets, "ranks");
  const Column::Reals own = ranks.numbers("compute_s");
  const Column::Reals others = sheet_named(other.sheets, "ranks").numbers("compute_s");
  if (own.size() != others.size()) return;
  const Column::Reals nodes = ranks.numbers("node");
  std::map<std::string, std::array<double, 2>> by_host;
  std::vector<double> ratios;
  for (std::size_t rank = 0; rank < own.size(); ++rank) {
    if (others[rank] <= 0) continue;
    ratios.push_back(own[rank] / others[rank]);
    auto& sums =
        by_host[ranks.has("recorded_host")
                    ? ranks.texts("recorded_host")[rank]
                    : sheet_named(run.sheets, "nodes").texts("name").at(static_cast<std::size_t>(nodes[rank]))];
    sums = {sums[0] + own[rank], sums[1] + others[rank]};
  }
  if (ratios.empty()) return;
  std::sort(ratios.begin(), ratios.end());
  const double usual = std::max(ratios[(ratios.size() - 1) / 2], 1.0);
  std::vector<std::pair<double, std::string>> slow;
  for (const auto& [host, sums] : by_host) {
    if (sums[0] / sums[1] > 1.1 * usual) slow.emplace_back(sums[0] / sums[1], host);
  }
  std::sort(slow.rbegin(), slow.rend());
  for (const auto& [ratio, host] : slow)
    found.push_back({{"host", host}, {"run", which}, {"compute_ratio", ratio}, {"run_name", name}});
}

std::string run_in_words(const std::string& which, const std::string& name) {
  return fmt::format("{} run{}", which, name == which ? "" : " (" + name + ")");
}

std::vector<std::string> sentences_on(double first_s, double second_s, const std::array<std::string, 2>& names,
                                      const Json::array_t& causes, const Json::array_t& slow) {
  const std::string first = run_in_words("first", names[0]);
  const std::string second = run_in_words("second", names[1]);
  std::vector<std::string> sentences{
      first_s == second_s
          ? fmt::format("The {} and the {} both take {}.", first, second, show_seconds(first_s))
          : fmt::format("The {} takes {}, against {} for the {}: {} {}.", second, show_seconds(second_s),
                        show_seconds(first_s), first, first_s > 0 ? percent(std::abs(second_s / first_s - 1)) : "much",
                        second_s > first_s ? "longer" : "shorter")};
  std::vector<std::string> parts;
  for (const Json& cause : causes) {
    const double change = json_number(cause, "difference_s");
    if (parts.size() < 3 && std::abs(change) > 0.05 * std::abs(second_s - first_s))
      parts.push_back(fmt::format("{} ({})", cause_in_words(json_text(cause, "cause")), signed_time(change)));
  }
  if (!parts.empty())
    sentences.push_back(fmt::format("On the critical path, what changes most is {}.", join(parts, ", then ")));
  parts.clear();
  for (const Json& host : slow) {
    if (parts.size() < 5)
      parts.push_back(fmt::format("{} ({:.2f} times, in the {})", json_text(host, "host"),
                                  json_number(host, "compute_ratio"),
                                  run_in_words(json_text(host, "run"), json_text(host, "run_name"))));
  }
  if (!parts.empty())
    sentences.push_back(fmt::format("Compute is slow on {}: {}{}.", counted(std::ssize(slow), "host"), join(parts),
                                    slow.size() > parts.size() ? ", and others" : ""));
  return sentences;
}

}  // namespace

Report difference(const Stored& first, const Stored& second) {
  const std::array<std::string, 2> names = names_by_difference(first, second);
  // Each row names the runs, so that a table keeps its meaning as a CSV file.
  const auto with_names = [&](Json row) {
    return json_joined(std::move(row), {{"first_name", names[0]}, {"second_name", names[1]}});
  };
  Json::array_t causes;
  for (const auto& [name, before] : json_members(first.summary, "critical_path_s")) {
    const double after = json_number(second.summary, "critical_path_s", name);
    causes.emplace_back(with_names(
        {{"cause", name}, {"first_s", before}, {"second_s", after}, {"difference_s", after - json_number(before)}}));
  }
  std::stable_sort(causes.begin(), causes.end(), [](auto& a, auto& b) {
    return std::abs(json_number(a, "difference_s")) > std::abs(json_number(b, "difference_s"));
  });
  Json::array_t slow;
  add_slow_hosts(second, first, "second", names[1], slow);
  add_slow_hosts(first, second, "first", names[0], slow);
  const double first_s = json_number(first.summary, "time_s");
  const double second_s = json_number(second.summary, "time_s");
  const std::vector<std::string> sentences = sentences_on(first_s, second_s, names, causes, slow);

  Table by_cause("lrrr");
  by_cause.row({"", names[0], names[1], "difference"});
  for (const Json& cause : causes) {
    const double before = json_number(cause, "first_s");
    const double after = json_number(cause, "second_s");
    if (before + after > 0)
      by_cause.row({cause_in_words(json_text(cause, "cause")), show_seconds(before), show_seconds(after),
                    signed_time(after - before)});
  }
  Table settings("lll");
  Json::array_t changes;
  for (const auto& [name, values] : changed_settings(first, second)) {
    changes.emplace_back(with_names({{"setting", name}, {"first", values[0]}, {"second", values[1]}}));
    settings.row({name, fmt::format("{:.40}", values[0]), fmt::format("{:.40}", values[1])});
  }
  return {with_names({{"first_s", first_s},
                      {"second_s", second_s},
                      {"difference_s", second_s - first_s},
                      {"verdict", sentences},
                      {"causes", causes},
                      {"slow_hosts", slow},
                      {"changed", changes}}),
          paragraphs(sentences) + by_cause.section("Critical path") + settings.section("What differs")};
}

}  // namespace fabrisim
