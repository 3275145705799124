#include "protocols/environment/variables.hpp"

#include <algorithm>
#include <array>

#include "protocols/environment/syntaxes.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

Variable read_variable(Settings& profile, const std::string& name) {
  const auto field = [&](const std::string& key) {
    return Parameter{fmt::format("variables.{}.{}", name, key), "", key};
  };
  const auto list = [&](const std::string& key) {
    return profile.has(field(key)) ? profile.texts(field(key)) : std::vector<std::string>();
  };
  const auto number = [&](const std::string& key) {
    return profile.has(field(key)) ? static_cast<std::int64_t>(profile.number(field(key), {-1e9, 1e9})) : 0;
  };
  const std::vector<std::string> syntaxes{"c-number", "size-km", "size-kmg",   "ucx-threshold", "pami-routing",
                                          "choice",   "text",    "mpich-flag", "openmpi-flag"};
  std::vector<std::string> spellings = list("spelling");
  if (spellings.empty()) spellings = {upper(name)};
  Variable variable{spellings.front(),
                    spellings,
                    syntaxes[profile.choice(field("syntax"), syntaxes)],
                    profile.texts(field("sets")),
                    list("values"),
                    number("offset"),
                    number("least"),
                    number("most"),
                    number("usual"),
                    join(list("plus")),
                    join(list("yields_to")),
                    list("needs")};
  if (variable.keys.empty()) profile.refuse(field("sets").key, "name the key that the variable sets");
  return variable;
}

/// The prefixes of the libraries that scripts are written for, so that one meant for another library gets a word.
constexpr auto known_families = std::to_array<std::string_view>(
    {"MPICH_", "MPIR_CVAR_", "FI_", "MV2_", "MVP_", "UCX_", "OMPI_MCA_", "PAMI", "I_MPI_", "PSM2_", "NCCL_"});

template <class Prefixes>
bool starts_with_any(const std::string& name, const Prefixes& prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](const auto& prefix) { return name.starts_with(prefix); });
}

}  // namespace

Variables::Variables(Settings& profile) {
  if (const Parameter key{"families", "", "prefixes of the library's variables"}; profile.has(key))
    families_ = profile.texts(key);
  for (const std::string& name : profile.names_in("variables")) {
    const Variable variable = read_variable(profile, name);
    variables_[variable.name] = variable;
    for (const std::string& spelling : variable.spellings) names_[spelling] = variable.name;
  }
  for (const auto& [key, setting] : profile.values()) {
    if (key.starts_with("variables.") && !profile.is_declared(key)) profile.refuse(key, "a variable has no such field");
  }
  profile.erase_section("variables");
}

std::map<std::string, Assignment> Variables::sift(const std::vector<Assignment>& assignments,
                                                  Settings& settings) const {
  const std::string library = join(settings.values().at("mpi.library").words);
  std::vector<std::string> names;
  names.reserve(names_.size());
  for (const auto& [spelling, name] : names_) names.push_back(spelling);
  std::map<std::string, Assignment> last;
  for (const Assignment& assignment : assignments) last[assignment.name] = assignment;
  for (const auto& [name, assignment] : last) {
    if (reads(name) && !assignment.doubt.empty()) {
      throw InputError("{}: {} {}, so its value is not known; give it with --env", assignment.place, name,
                       assignment.doubt);
    }
    if (reads(name)) continue;
    const std::string near = nearest(name, names);
    const std::string hint =
        !near.empty() && edit_distance(upper(name), near) <= 2 ? fmt::format("; did you mean {}?", near) : "";
    if (starts_with_any(name, families_)) {
      settings.warn(fmt::format("{}: {} is not modelled, and has no effect here{}", assignment.place, name, hint));
    } else if (!assignment.from_script || starts_with_any(name, known_families)) {
      settings.warn(fmt::format("{}: {} is not a variable of the library {}, and has no effect{}", assignment.place,
                                name, library, hint));
    }
  }
  std::map<std::string, Assignment> given;
  for (const auto& [name, variable] : variables_) {
    for (const std::string& spelling : variable.spellings) {
      if (!last.contains(spelling)) continue;
      const Assignment& assignment = last.at(spelling);
      const Assignment& winner = given.emplace(name, assignment).first->second;
      if (winner.value != assignment.value)
        settings.warn(
            fmt::format("{}: {} has no effect, because {} wins over it", assignment.place, spelling, winner.name));
    }
  }
  return given;
}

std::vector<UsedVariable> Variables::apply(const std::vector<Assignment>& assignments, Settings& settings) const {
  const std::map<std::string, Assignment> given = sift(assignments, settings);
  std::vector<UsedVariable> used;
  for (const auto& [name, assignment] : given) {
    const Variable& variable = variables_.at(name);
    const std::string place = fmt::format("{}: {}", assignment.place, assignment.name);
    if (given.contains(variable.yields_to)) {
      settings.warn(fmt::format("{} has no effect, because {} wins over it", place, variable.yields_to));
      continue;
    }
    std::string remark;
    std::int64_t added = 0;
    if (const auto other = variables_.find(variable.plus); other != variables_.end()) {
      const auto set = given.contains(variable.plus) ? read_size(other->second, given.at(variable.plus).value, remark)
                                                     : std::nullopt;
      added = set.value_or(other->second.usual);
      remark.clear();
    }
    const Meaning meaning =
        at_place(place, [&, &value = assignment.value] { return meaning_of(variable, value, added, remark); });
    if (!remark.empty()) settings.warn(fmt::format("{}: {}", place, remark));
    used.push_back({assignment.name, assignment.place, {}, variable.needs});
    for (const auto& [key, value] : meaning) {
      if (settings.values().contains(key) && settings.values().at(key).source == Source::command_line) {
        settings.warn(fmt::format("{} has no effect on {}, because --set gives that", place, key));
        continue;
      }
      settings.overlay({{key, {{value}, false, Source::environment, place, "", "", true}}});
      used.back().keys.push_back(key);
    }
  }
  return used;
}

}  // namespace fabrisim
