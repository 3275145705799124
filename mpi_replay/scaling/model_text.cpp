#include "mpi_replay/scaling/model_text.hpp"

#include <fmt/format.h>

#include "mpi_replay/workloads/model_file/formulas.hpp"
#include "sim/settings/settings_yaml.hpp"

namespace fabrisim::scaling {

std::string ModelText::ranks_of(std::uint32_t role) const {
  return has_roles() ? fmt::format("role{}", role + 1) : "ranks";
}

std::string ModelText::axes_of(std::uint32_t role) const {
  return std::string(std::string_view("xyzwabcdijkluvpq")
                         .substr(std::size_t{4} * role, largest().job->roles[role].grid.lengths.size()));
}

Series ModelText::series(std::uint32_t role, const std::function<std::optional<double>(const Census&)>& value_in,
                         std::span<const Census* const> chosen) const {
  Series all{{}, ranks_of(role)};
  std::vector<std::uint32_t> others;
  for (std::uint32_t other = 0; other < largest().job->roles.size(); ++other) {
    if (other != role) others.push_back(other);
  }
  if (has_roles()) all.others.emplace_back("ranks");
  for (const std::uint32_t other : others) all.others.push_back(ranks_of(other));
  for (std::size_t at = 0; at < (chosen.empty() ? recordings.size() : chosen.size()); ++at) {
    const Census& census = chosen.empty() ? recordings[at] : *chosen[at];
    const auto value = value_in(census);
    if (!value) continue;
    const auto size_of = [&](std::uint32_t own) { return static_cast<double>(census.job->roles[own].members.size()); };
    Sample& sample = all.samples.emplace_back(Sample{size_of(role), *value});
    if (has_roles()) sample.others.push_back(census.job->ranks());
    for (const std::uint32_t other : others) sample.others.push_back(size_of(other));
  }
  return all;
}

std::optional<std::string> ModelText::exact_formula(const Series& series) {
  const Sample& last = series.samples.back();
  std::vector<std::string> candidates{fmt::format("{}", last.value)};
  for (int axes = 1; axes <= 4; ++axes) {
    for (int which = 1; which <= axes; ++which)
      candidates.push_back(fmt::format("side({}, {}, {})", series.ranks, axes, which));
  }
  candidates.push_back(fmt::format("{0} / side({0}, 3, 1)", series.ranks));
  candidates.push_back(fmt::format("{0} / side({0}, 3, 3)", series.ranks));
  candidates.push_back(fmt::format("ceil({} / {})", series.ranks, last.ranks / last.value));
  // From one recording a grid is likelier than a fixed length.
  if (series.samples.size() == 1 && last.value > 1)
    std::rotate(candidates.begin(), candidates.begin() + 1, candidates.end());
  model_file::Formulas formulas;
  double& ranks = formulas.define(series.ranks, {1});
  for (const std::string& formula : candidates) {
    const auto fits = [&](const Sample& sample) {
      ranks = sample.ranks;
      return formulas.compile(formula).evaluate().number == sample.value;
    };
    if (std::ranges::all_of(series.samples, fits)) return formula;
  }
  return std::nullopt;
}

void ModelText::assume(const std::string& sentence) {
  if (std::ranges::count(assumptions, sentence) == 0) assumptions.push_back(sentence);
}

std::string quoted(const std::string& text) {
  const std::string list = yaml_value({{text}, true, Source::file, "", ""});
  return list.substr(1, list.size() - 2);
}

}  // namespace fabrisim::scaling
