#include "tools/report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"
#include "tools/report/training_report.hpp"

namespace fabrisim {
namespace {

struct Wording {
  std::string_view name;
  std::string_view words;
  std::string_view remedy;
};

constexpr auto wordings = std::to_array<Wording>({
    {"compute", "computing", ""},
    {"recorded", "file I/O, and incomplete calls", ""},
    {"software", "the library's own work", "Fewer and larger messages, or faster cores, would shorten that"},
    {"copies", "copies in memory or between GPUs", "Other thresholds may avoid some; try `tune thresholds`"},
    {"handshakes", "handshakes", "A higher eager limit may avoid some; try `tune thresholds`"},
    {"retries", "retries of dropped or trimmed data",
     "A lower eager limit, more room for unexpected data, or earlier receives avoid a receiver's drops, and longer "
     "queues avoid trimming"},
    {"wire", "time on the wire", "Faster links, or keeping more traffic within nodes, would shorten that"},
    {"distance", "distance", "Lower latency, a more compact job or other collective algorithms would shorten that"},
    {"nic", "waiting at the NIC", "More or faster NICs, fewer ranks a node or `tune placement` would shorten that"},
    {"fabric", "queueing in the fabric",
     "Another routing, placement or allocation may shorten that, unless many senders meet at one receiver, or "
     "congestion control holds them back"},
});

Wording wording_of(std::string_view name) {
  const auto* const found =
      std::find_if(wordings.begin(), wordings.end(), [&](const Wording& known) { return known.name == name; });
  return found == wordings.end() ? Wording{name, name, ""} : *found;
}

struct CauseTime {
  std::string name;
  double seconds;
};

/// The causes of the critical path that took any time, longest first.
std::vector<CauseTime> causes_of(const Json& run) {
  std::vector<CauseTime> causes;
  for (const auto& [name, seconds] : json_members(run, "critical_path_s")) {
    if (json_number(seconds) > 0) causes.push_back({name, json_number(seconds)});
  }
  std::stable_sort(causes.begin(), causes.end(), [](auto& a, auto& b) { return a.seconds > b.seconds; });
  return causes;
}

void name_contributors(const Json& run, const std::string& key, std::string_view opening,
                       std::vector<std::string>& sentences) {
  const Json& found = json_field(run, "contributors");
  std::vector<std::string> parts;
  for (const Json& entry : json_list(found, key)) {
    const double share = json_number(entry, "time_s") / json_number(run, "time_s");
    if (parts.size() < 3 && share >= 0.01)
      parts.push_back(fmt::format("{} ({}{})", json_text(entry, "name"),
                                  json_flag(found, key + "_exact") ? "" : "at least ", percent(share)));
  }
  if (!parts.empty()) sentences.push_back(fmt::format("{}: {}.", opening, join(parts)));
}

}  // namespace

std::string cause_in_words(std::string_view name) { return std::string(wording_of(name).words); }

std::vector<std::string> verdict_on(const Json& run) {
  const double time_s = json_number(run, "time_s");
  if (!(time_s > 0)) return {"The run takes no time."};
  const Json& path = json_field(run, "critical_path_s");
  const double fixed = (json_number(path, "compute") + json_number(path, "recorded")) / time_s;
  const std::string takes = fmt::format("The run takes {}", show_seconds(time_s));
  const std::string own = json_number(path, "recorded") > 0 ? "computing and file calls" : "computing";
  // A training step's critical path also runs through communication that hides nearly as much computing.
  std::vector<std::string> sentences = training_verdict(run);
  const bool trains = !sentences.empty();
  if (!trains)
    sentences.push_back(
        fixed >= 0.5
            ? fmt::format("{}, and is limited by {}: that is {} of its critical path, so no network would save "
                          "more than about {}.",
                          takes, own, percent(fixed), percent(1 - fixed))
            : fmt::format("{}, and is limited by communication: that is {} of its critical path.", takes,
                          percent(1 - fixed)));
  if (const auto& range = json_list(run, "range_s"); range.size() == 2) {
    sentences.push_back(fmt::format("The real machine should take {} to {}, four times in five.",
                                    show_seconds(range[0].get<double>()), show_seconds(range[1].get<double>())));
  }
  if (const double polling = json_number(run, "compute_between_polls"); polling * fixed >= 0.1) {
    sentences.push_back(
        fmt::format("But {} of the computing lies between polls that found nothing. If those loops only wait, "
                    "communication matters more than this says.",
                    percent(polling)));
  }
  std::vector<CauseTime> causes = causes_of(run);
  std::erase_if(causes, [](const CauseTime& cause) { return wording_of(cause.name).remedy.empty(); });
  const auto with_share = [&](const CauseTime& cause) {
    return fmt::format("{} ({} of the run)", cause_in_words(cause.name), percent(cause.seconds / time_s));
  };
  if (!causes.empty()) {
    sentences.push_back(fmt::format("The largest cost of communication is {}{}.", with_share(causes[0]),
                                    causes.size() > 1 ? ", followed by " + with_share(causes[1]) : ""));
    if (causes[0].seconds >= 0.05 * time_s) sentences.back() += fmt::format(" {}.", wording_of(causes[0].name).remedy);
  }
  name_contributors(run, "calls", "The calls whose messages and work take longest", sentences);
  name_contributors(run, "links", "The links that hold it up most", sentences);
  if (const double trimmed = json_number(run, "packets", "trimmed"); trimmed > 0)
    sentences.push_back(
        fmt::format("Full queues trimmed {}, which had to be sent again.", counted(std::llround(trimmed), "packet")));
  if (const double paused_s = json_number(run, "links", "paused_s"); paused_s > 0) {
    sentences.push_back(
        fmt::format("PFC paused links for {:.3g} times the run's length in all, which counts as queueing. A pause also "
                    "holds up packets that go elsewhere.",
                    paused_s / time_s));
  }
  const double mean_s = json_number(run, "compute_s", "mean");
  if (const double lost = (json_number(path, "compute") - mean_s) / time_s; lost >= 0.1 && !trains) {
    sentences.push_back(fmt::format(
        "The work is uneven or takes turns: a rank computes for {} on average, but the critical path for {}.",
        show_seconds(mean_s), show_seconds(json_number(path, "compute"))));
  }
  if (const double skipped_s = json_number(run, "shortcuts", "skipped_s"); skipped_s > 0)
    sentences.push_back(fmt::format("Of its time, {} is extrapolated from iterations that were simulated.",
                                    percent(skipped_s / time_s)));
  return sentences;
}

std::string critical_path_text(const Json& run) {
  const auto row = [&](Table& table, const std::string& name, double seconds) {
    table.row({name, show_seconds(seconds), percent(seconds / json_number(run, "time_s"))});
  };
  Table causes("lrr");
  for (const auto& [name, seconds] : causes_of(run)) row(causes, cause_in_words(name), seconds);
  std::string text = causes.section("Critical path");
  for (const std::string key : {"calls", "links"}) {
    Table table("lrr");
    for (const Json& entry : json_list(run, "contributors", key))
      row(table, json_text(entry, "name"), json_number(entry, "time_s"));
    text += table.section(
        fmt::format("Its time by {}{}", key.substr(0, 4),
                    json_flag(run, "contributors", key + "_exact") ? "" : " (approximate: each has at least this)"));
  }
  return text;
}

}  // namespace fabrisim
