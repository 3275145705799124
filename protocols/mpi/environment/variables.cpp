#include "protocols/mpi/environment/variables.hpp"

#include <algorithm>
#include <array>

#include "protocols/mpi/environment/profile_entry.hpp"
#include "protocols/mpi/environment/syntaxes.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

Variable read_variable(Settings& profile, const std::string& name) {
  ProfileEntry entry(profile, "variables." + name);
  std::vector<std::string> spellings = entry.list("spelling");
  if (spellings.empty()) spellings = {upper(name)};
  const std::vector<std::string> syntaxes = syntax_names();
  Variable variable{spellings.front(),
                    spellings,
                    syntaxes[profile.choice(entry.field("syntax"), syntaxes)],
                    profile.texts(entry.field("sets")),
                    entry.list("values"),
                    entry.number("times", 1, {1, 1e6}),
                    entry.number("offset"),
                    entry.number("least"),
                    entry.number("most"),
                    entry.number("fails_below"),
                    entry.number("safe_up_to"),
                    entry.number("usual"),
                    join(entry.list("usual_as")),
                    entry.number("buffers", 0, {0, 1e6}),
                    entry.number("buffers_per_peer", 0, {0, 1e3}),
                    join(entry.list("plus")),
                    join(entry.list("yields_to")),
                    entry.list("needs")};
  if (variable.keys.empty()) profile.refuse(entry.field("sets").key, "name the key that the variable sets");
  return variable;
}

/// The number that would give the variable's key the value that it has.
std::optional<std::int64_t> size_from_key(const Variable& variable, const Settings& settings) {
  const auto setting = settings.values().find(variable.keys.front());
  if (setting == settings.values().end()) return std::nullopt;
  try {
    return (parse_bytes(join(setting->second.words)).count() - variable.offset) / variable.times;
  } catch (const InputError&) {
    return std::nullopt;  // a word such as `none`, or a fault that the key's reader reports
  }
}

std::string place_of(const Assignment& assignment) { return fmt::format("{}: {}", assignment.place, assignment.name); }

/// Runs `read`, which takes a remark to fill in, and passes that on as a warning.
template <class Read>
auto remarking(const Assignment& assignment, Settings& settings, Read read) {
  std::string remark;
  auto result = at_place(place_of(assignment), [&] { return read(remark); });
  if (!remark.empty()) settings.warn(fmt::format("{}: {}", place_of(assignment), remark));
  return result;
}

/// The prefixes of the libraries that scripts are written for, so that one meant for another library gets a word.
constexpr auto known_families = std::to_array<std::string_view>(
    {"MPICH_", "MPIR_CVAR_", "FI_", "MV2_", "MVP_", "UCX_", "OMPI_MCA_", "PAMI", "I_MPI_", "PSM2_", "NCCL_", "RCCL_"});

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
  take_section(profile, "variables");
  std::vector<std::string> sizes;
  for (const auto& [name, variable] : variables_) {
    if (is_size(variable)) sizes.push_back(name);
  }
  constraints_ = read_constraints(profile, sizes);
}

Variables::Given Variables::known_among(const std::vector<Assignment>& assignments, Settings& settings) const {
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
  Given given;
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

VariableSizes Variables::default_sizes(const Settings& settings) const {
  VariableSizes sizes;
  for (const auto& [name, variable] : variables_) {
    if (!is_size(variable)) continue;
    if (const auto size = variable.usual != 0 ? variable.usual : size_from_key(variable, settings)) sizes[name] = *size;
  }
  for (const auto& [name, variable] : variables_) {
    if (sizes.contains(variable.usual_as)) sizes.emplace(name, sizes.at(variable.usual_as));
  }
  return sizes;
}

VariableSizes Variables::settle_sizes(Given& given, Settings& settings) const {
  const VariableSizes defaults = default_sizes(settings);
  VariableSizes sizes = defaults;
  for (const auto& [name, variable] : variables_) {
    if (!given.contains(name) || !is_size(variable, given.at(name).value)) continue;
    const Assignment& assignment = given.at(name);
    const auto size = remarking(assignment, settings, [&, &own = variable](std::string& remark) {
      return taken_size(own, assignment.value, remark);
    });
    size ? static_cast<void>(sizes[name] = *size) : static_cast<void>(given.erase(name));
  }
  for (const Constraint& constraint : constraints_) {
    std::vector<std::string> names = constraint.sum;
    names.push_back(constraint.within);
    const auto cause = std::find_if(names.begin(), names.end(), [&](auto& name) { return given.contains(name); });
    if (cause == names.end() ||
        !std::all_of(names.begin(), names.end(), [&](auto& name) { return defaults.contains(name); }))
      continue;
    using enum Constraint::Otherwise;
    // A default that follows the other variables needs no raising.
    if (constraint.otherwise == raise && !given.contains(constraint.within)) continue;
    const Assignment assignment = given.at(*cause);
    const std::string outcome = at_place(assignment.place, [&] { return constraint.enforce(sizes, defaults); });
    if (!outcome.empty()) settings.warn(fmt::format("{}: {}", assignment.place, outcome));
    if (constraint.otherwise == split)
      given.emplace(constraint.within, Assignment{assignment.name, "", assignment.place});
    if (!outcome.empty() && constraint.otherwise < raise)
      given.emplace(constraint.sum.front(), Assignment{assignment.name, "", assignment.place});
  }
  return sizes;
}

Environment Variables::apply(const std::vector<Assignment>& assignments, Settings& settings) const {
  Given given = known_among(assignments, settings);
  for (const auto& [name, assignment] : Given(given)) {
    const std::string& winner = variables_.at(name).yields_to;
    if (!given.contains(winner)) continue;
    settings.warn(fmt::format("{} has no effect, because {} wins over it", place_of(assignment), winner));
    given.erase(name);
  }
  const Given set = given;
  Environment environment{{}, settle_sizes(given, settings)};
  for (const auto& [name, assignment] : given) {
    const Variable& variable = variables_.at(name);
    const KeyValues values = is_size(variable, assignment.value)
                                 ? keys_set_by(variable, environment.sizes)
                                 : remarking(assignment, settings, [&, &text = assignment.value](std::string& remark) {
                                     return keys_set_by(variable, text, remark);
                                   });
    UsedVariable used{assignment.name, assignment.place, {}, variable.needs};
    for (const auto& [key, value] : values) {
      if (settings.values().contains(key) && settings.values().at(key).source == Source::command_line) {
        if (set.contains(name))
          settings.warn(fmt::format("{} has no effect on {}, because --set gives that", place_of(assignment), key));
        continue;
      }
      settings.overlay({{key, {{value}, false, Source::environment, place_of(assignment), "", "", true}}});
      used.keys.push_back(key);
    }
    // One that makes room for another has done its job, whatever the run is like.
    if (std::any_of(constraints_.begin(), constraints_.end(), [&](const Constraint& constraint) {
          return constraint.within == variable.name && set.contains(constraint.sum.front());
        }))
      used.needs.clear();
    if (set.contains(name)) environment.used.push_back(std::move(used));
  }
  return environment;
}

}  // namespace fabrisim
