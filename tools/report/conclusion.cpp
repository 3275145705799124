#include "tools/report/conclusion.hpp"

#include <algorithm>

#include "sim/text.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {

void name_subject(Report& report, const Workload& workload, const std::string& machine, const TrialResult* sample) {
  const WorkloadInfo& info = workload.info();
  report.data = json_joined({{"workload", info.name}, {"machine", machine}, {"ranks", info.ranks}}, report.data);
  const std::string placed = sample == nullptr ? ""
                                               : fmt::format(": {} at {} a node", counted(sample->nodes, "node"),
                                                             counted(sample->ranks_per_node, "rank"));
  report.text.insert(0, fmt::format("{} on {}{}\n\n", info.name, machine, placed));
}

void conclude(Report& report, const StudyResult& study, const std::vector<std::string>& verdict,
              const std::vector<std::string>& lines) {
  const std::vector<std::string>& approximations = study.approximations;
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
