#include "tools/report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

struct Wording {
  std::string_view name;
  std::string_view words;
  std::string_view remedy;
};

constexpr auto wordings = std::to_array<Wording>({
    {"compute", "computing", ""},
    {"recorded", "calls that keep their recorded time", ""},
    {"software", "the MPI library's own work", "Fewer and larger messages, or faster cores, would shorten that"},
    {"copies", "copies in memory", "Other thresholds may avoid some; try `tune thresholds`"},
    {"handshakes", "handshakes", "A higher eager limit may avoid some; try `tune thresholds`"},
    {"retries", "retries after a receiver ran out of room",
     "A lower eager limit, more room for unexpected data, or earlier receives would avoid them; try `tune thresholds`"},
    {"wire", "time on the wire", "Faster links, or keeping more traffic within nodes, would shorten that"},
    {"distance", "distance", "Lower latency, a more compact job or other collective algorithms would shorten that"},
    {"nic", "waiting at the NIC", "More or faster NICs, fewer ranks a node or `tune placement` would shorten that"},
    {"fabric", "queueing in the fabric", "Another routing, placement or allocation may shorten that"},
});

Wording wording_of(std::string_view name) {
  const auto* const found =
      std::find_if(wordings.begin(), wordings.end(), [&](const Wording& known) { return known.name == name; });
  return found == wordings.end() ? Wording{name, name, ""} : *found;
}

/// Those that took any time, longest first.
Object causes_of(const Value& run) {
  Object causes = run["critical_path_s"].members();
  std::erase_if(causes, [](const Value::Member& cause) { return !(cause.value.number() > 0); });
  std::stable_sort(causes.begin(), causes.end(), [](auto& a, auto& b) { return a.value.number() > b.value.number(); });
  return causes;
}

void name_contributors(const Value& run, const std::string& key, std::string_view opening,
                       std::vector<std::string>& sentences) {
  const Value& found = run["contributors"];
  std::vector<std::string> parts;
  for (const Value& entry : found[key].list()) {
    const double share = entry["time_s"].number() / run["time_s"].number();
    if (parts.size() < 3 && share >= 0.01)
      parts.push_back(fmt::format("{} ({}{})", entry["name"].text(), found[key + "_exact"].is_true() ? "" : "at least ",
                                  percent(share)));
  }
  if (!parts.empty()) sentences.push_back(fmt::format("{}: {}.", opening, join(parts)));
}

}  // namespace

std::string cause_in_words(std::string_view name) { return std::string(wording_of(name).words); }

std::vector<std::string> verdict_on(const Value& run) {
  const double time_s = run["time_s"].number();
  if (!(time_s > 0)) return {"The run takes no time."};
  const Value& path = run["critical_path_s"];
  const double fixed = (path["compute"].number() + path["recorded"].number()) / time_s;
  const std::string takes = fmt::format("The run takes {}", show_seconds(time_s));
  const std::string own = path["recorded"].number() > 0 ? "computing and file calls" : "computing";
  std::vector<std::string> sentences{
      fixed >= 0.5 ? fmt::format("{}, and is limited by {}: that is {} of its critical path, so no network would save "
                                 "more than about {}.",
                                 takes, own, percent(fixed), percent(1 - fixed))
                   : fmt::format("{}, and is limited by communication: that is {} of its critical path.", takes,
                                 percent(1 - fixed))};
  if (const double polling = run["compute_between_polls"].number(); polling * fixed >= 0.1) {
    sentences.push_back(
        fmt::format("But {} of the computing lies between polls that found nothing. If those loops only wait, "
                    "communication matters more than this says.",
                    percent(polling)));
  }
  Object causes = causes_of(run);
  std::erase_if(causes, [](const Value::Member& cause) { return wording_of(cause.name).remedy.empty(); });
  const auto with_share = [&](const Value::Member& cause) {
    return fmt::format("{} ({} of the run)", cause_in_words(cause.name), percent(cause.value.number() / time_s));
  };
  if (!causes.empty()) {
    sentences.push_back(fmt::format("The largest cost of communication is {}{}.", with_share(causes[0]),
                                    causes.size() > 1 ? ", followed by " + with_share(causes[1]) : ""));
    if (causes[0].value.number() >= 0.05 * time_s)
      sentences.back() += fmt::format(" {}.", wording_of(causes[0].name).remedy);
  }
  name_contributors(run, "calls", "The calls whose messages and work take longest", sentences);
  name_contributors(run, "links", "The links that hold it up most", sentences);
  const double mean_s = run["compute_s"]["mean"].number();
  if (const double lost = (path["compute"].number() - mean_s) / time_s; lost >= 0.1) {
    sentences.push_back(fmt::format(
        "The work is uneven or takes turns: a rank computes for {} on average, but the critical path for {}.",
        show_seconds(mean_s), show_seconds(path["compute"].number())));
  }
  return sentences;
}

std::string critical_path_text(const Value& run) {
  const auto row = [&](Table& table, const std::string& name, double seconds) {
    table.row({name, show_seconds(seconds), percent(seconds / run["time_s"].number())});
  };
  Table causes("lrr");
  for (const auto& [name, seconds] : causes_of(run)) row(causes, cause_in_words(name), seconds.number());
  std::string text = causes.section("Critical path");
  for (const std::string key : {"calls", "links"}) {
    Table table("lrr");
    for (const Value& entry : run["contributors"][key].list())
      row(table, entry["name"].text(), entry["time_s"].number());
    text += table.section(
        fmt::format("Its time by {}{}", key.substr(0, 4),
                    run["contributors"][key + "_exact"].is_true() ? "" : " (approximate: each has at least this)"));
  }
  return text;
}

}  // namespace fabrisim
