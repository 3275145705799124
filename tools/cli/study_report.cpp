#include "tools/cli/study_report.hpp"

#include "tools/cli/command.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> each_once(std::span<const TrialResult> runs, std::vector<std::string> TrialResult::*which) {
  std::vector<std::string> sentences;
  for (const TrialResult& run : runs) {
    for (const std::string& sentence : run.*which) {
      if (std::find(sentences.begin(), sentences.end(), sentence) == sentences.end()) sentences.push_back(sentence);
    }
  }
  return sentences;
}

}  // namespace

void name_subject(Report& report, const Workload& workload, const std::string& machine, const TrialResult* sample) {
  const WorkloadInfo& info = workload.info();
  report.data = json_joined({{"workload", info.name}, {"machine", machine}, {"ranks", info.ranks}}, report.data);
  const std::string placed = sample == nullptr ? ""
                                               : fmt::format(": {} at {} a node", counted(sample->nodes, "node"),
                                                             counted(sample->ranks_per_node, "rank"));
  report.text.insert(0, fmt::format("{} on {}{}\n\n", info.name, machine, placed));
}

void conclude(Report& report, const std::vector<std::string>& verdict, std::span<const TrialResult> runs,
              const std::vector<std::string>& lines) {
  for (const std::string& warning : each_once(runs, &TrialResult::warnings)) warn(warning);
  for (const std::string& warning : each_once(runs, &TrialResult::idle_variables)) {
    const auto agrees = [&](const TrialResult& run) {
      return !run.is_done() || std::count(run.idle_variables.begin(), run.idle_variables.end(), warning) > 0;
    };
    if (std::all_of(runs.begin(), runs.end(), agrees)) warn(warning);
  }
  const std::vector<std::string> approximations = each_once(runs, &TrialResult::approximations);
  report.data.update({{"verdict", verdict}, {"approximations", approximations}, {"lines", lines}});
  report.text += bullets("Approximations", approximations) + "\n" + paragraphs(verdict) +
                 (lines.empty() ? "" : "\n" + join(lines, "\n") + "\n");
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./=:,+@%").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace fabrisim
