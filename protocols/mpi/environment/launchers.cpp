#include "protocols/mpi/environment/launchers.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::string_view launchers =
    "srun mpirun mpiexec mpiexec.hydra mpirun.mpich mpiexec.mpich mpirun.openmpi mpiexec.openmpi mpirun_rsh "
    "mpiexec_mpt aprun jsrun runjob lrun orterun prterun prun ibrun flux torchrun deepspeed";
constexpr std::string_view placement_options =
    "-N --nodes --ntasks-per-node --tasks-per-node --ntasks-per-socket --ntasks-per-core -m --distribution --cpu-bind "
    "--cpu_bind --gpu-bind --mem-bind -w --nodelist --exclude --switches --contiguous --hint -c --cpus-per-task "
    "--map-by --rank-by --bind-to -ppn --ppn -npernode --npernode --mapping --ranks-per-node --hostfile --rankfile "
    "--ntasks-per-gpu --threads-per-core --rs_per_host --tasks_per_rs";

struct SchedulerOption {
  std::string_view commands;
  std::string_view options;
};
constexpr auto scheduler_options = std::to_array<SchedulerOption>({{"#SBATCH sbatch", "--export"},
                                                                   {"#PBS #$ qsub", "-v"},
                                                                   {"#BSUB bsub", "-env"},
                                                                   {"#PJM pjsub", "-x"},
                                                                   {"#COBALT #FLUX: #flux:", "--env"}});

/// sbatch sets this to its `--export`, and srun takes it for its own.
const std::string slurm_export = "SLURM_EXPORT_ENV";

/// The value of `words[at]` if it is one of the options, as `-o VALUE` or `-o=VALUE`.
std::optional<ShellWord> option_value(ShellWords words, std::size_t at, std::string_view options) {
  const std::string& text = words[at].text;
  const std::size_t equals = text.find('=');
  if (!is_one_of(text.substr(0, equals), options)) return std::nullopt;
  if (equals != std::string::npos) return ShellWord{text.substr(equals + 1), words[at].substituted};
  return at + 1 < words.size() ? std::optional(words[at + 1]) : std::nullopt;
}

/// The names and assignments between commas. A piece that is neither belongs to the value before it.
std::vector<ShellWord> list_items(const ShellWord& list, std::string_view separators = ",") {
  std::vector<ShellWord> items;
  for (const std::string_view piece : split(list.text, separators)) {
    ShellWord item{std::string(piece), list.substituted};
    std::erase_if(item.text, [](char letter) { return letter == '"' || letter == '\''; });
    const bool starts = is_shell_name(item.text) || !item.assigned_name().empty() || item.text.find_first_of("~$") == 0;
    if (starts || items.empty()) {
      items.push_back(item);
    } else {
      items.back().text += "," + item.text;
    }
  }
  return items;
}

/// Drops the variables that a list does not name, unless it has the word ALL.
void keep_listed(const std::vector<ShellWord>& items, ShellVariables& variables) {
  std::set<std::string> names;
  for (const ShellWord& item : items) {
    if (upper(item.text) == "ALL") return;
    names.insert(item.text.substr(0, item.text.find('=')));
  }
  variables.keep_only(names);
}

void doubt_all(ShellVariables& variables,
               const std::string& why = "is passed on by a list that is set by substitution or conditionally") {
  for (const auto& [name, state] : variables.all()) variables.put_in_doubt(name, why);
}

void apply_slurm_export(ShellWords words, ShellVariables& variables) {
  std::optional<ShellWord> list;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (const auto value = option_value(words, at, "--export")) list = value;
  }
  const Assignment* const inherited = list ? nullptr : variables.passed_on(slurm_export);
  if (inherited != nullptr) list = {inherited->value, !inherited->doubt.empty()};
  if (!list) return;
  const bool is_own = inherited == nullptr;
  const std::vector<ShellWord> items = list_items(*list);
  if (list->substituted && !upper(list->text).starts_with("ALL")) {
    doubt_all(variables);
  } else {
    keep_listed(items, variables);
  }
  for (const ShellWord& item : items) {
    const std::string name = item.assigned_name();
    if (name.empty()) continue;
    const Assignment* const present = variables.passed_on(name);
    if (is_own) {
      variables.set(item, true);
    } else if (present == nullptr || name + "=" + present->value != item.text) {
      variables.set(item, true);
      variables.put_in_doubt(name, "is changed by the script, but srun also inherits it from sbatch's --export");
    }
  }
}

/// Returns the number of words that are `env` and its arguments.
std::size_t apply_env(ShellWords words, ShellVariables& variables) {
  std::size_t at = 1;
  for (; at < words.size(); ++at) {
    const std::string& text = words[at].text;
    if (const auto name = option_value(words, at, "-u --unset")) {
      variables.remove(name->text);
      at += text.find('=') == std::string::npos ? 1 : 0;
    } else if (text.starts_with("-u")) {
      variables.remove(text.substr(2));
    } else if (is_one_of(text, "-i - --ignore-environment")) {
      variables.keep_only({});
    } else if (!words[at].assigned_name().empty()) {
      variables.set(words[at], true);
    } else if (!text.starts_with('-')) {
      break;
    } else if (!is_one_of(text, "-- -C -v")) {
      doubt_all(variables, "meets an option of `env` that is not understood");
    }
  }
  return at;
}

/// `words` starts with the launcher.
void apply_filters(ShellWords words, ShellVariables& variables) {
  if (words.front().program() == "srun" || words.front().program().starts_with('$'))
    apply_slurm_export(words, variables);
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (const auto list = option_value(words, at, "-genvlist -envlist --envlist")) {
      list->substituted ? doubt_all(variables) : keep_listed(list_items(*list), variables);
      return;
    }
  }
  const auto drops_all = [](const ShellWord& word) { return is_one_of(word.text, "-genvnone -envnone --envnone"); };
  if (std::any_of(words.begin(), words.end(), drops_all)) variables.keep_only({});
}

void apply_launcher_options(ShellWords words, ShellVariables& variables) {
  // Elsewhere NAME=VALUE is the program's own argument.
  bool takes_assignments = words.front().program() == "mpirun_rsh";
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& text = words[at].text;
    const auto set_pair = [&](const std::string& prefix) {
      variables.set({prefix + words[at + 1].text + "=" + words[at + 2].text, words[at + 2].substituted}, true);
    };
    const auto value = option_value(words, at, "-x -genv -env --genv --env --envs -e -E");
    takes_assignments = takes_assignments || text == "--envs";
    if (words[at].program() == "env") {
      at += apply_env(words.subspan(at), variables) - 1;
    } else if (value && !value->assigned_name().empty()) {
      variables.set(*value, true);
    } else if (is_one_of(text, "-genv -env --genv --env") && at + 2 < words.size()) {
      set_pair("");
    } else if (is_one_of(text, "--mca -mca --gmca -gmca --omca") && at + 2 < words.size()) {
      set_pair("OMPI_MCA_");
    } else if (takes_assignments && !words[at].assigned_name().empty()) {
      variables.set(words[at], true);
    }
  }
}

void take_from_submitter(const ShellWord& item, ShellVariables& variables) {
  if (!item.assigned_name().empty()) {
    variables.set(item, true);
  } else if (is_shell_name(item.text) && variables.passed_on(item.text) == nullptr) {
    variables.set({item.text + "="}, true);
    variables.put_in_doubt(item.text, "comes from the shell that submits the job");
  }
}

}  // namespace

bool is_launcher(const ShellWord& word) {
  if (!word.assigned_name().empty()) return false;
  const std::string program = word.program();
  // Modules set these.
  if (program.starts_with('$')) {
    const auto name = split(program, "${}");
    return name.size() == 1 && is_one_of(upper(name[0]), "MPIRUN MPIEXEC MPI_RUN MPI_EXEC SRUN LAUNCHER MPI_LAUNCHER");
  }
  return is_one_of(program, launchers);
}

void apply_launch(ShellWords words, ShellVariables& variables) {
  for (; !is_launcher(words.front()); words = words.subspan(1)) {
    if (!words.front().assigned_name().empty()) {
      variables.set(words.front(), true);
    } else if (words.front().text == "exec" && words[1].text == "-c") {
      variables.keep_only({});
    } else if (words.front().program() == "env") {
      words = words.subspan(
          apply_env({words.begin(), std::find_if(words.begin(), words.end(), is_launcher)}, variables) - 1);
    }
  }
  apply_filters(words, variables);
  apply_launcher_options(words, variables);
}

void apply_scheduler_options(ShellWords words, ShellVariables& variables) {
  for (const auto& [commands, options] : scheduler_options) {
    if (!is_one_of(words.front().program(), commands)) continue;
    for (std::size_t at = 1; at < words.size(); ++at) {
      auto list = option_value(words, at, options);
      if (!list && options.size() == 2 && words[at].text.starts_with(options))
        list = {words[at].text.substr(2), words[at].substituted};
      if (!list) continue;
      for (const ShellWord& item : list_items(*list, words.front().text == "#COBALT" ? ":" : ","))
        take_from_submitter(item, variables);
      if (options == "--export") variables.set({slurm_export + "=" + list->text}, true);
    }
  }
}

std::vector<std::string> placement_options_in(ShellWords words) {
  std::vector<std::string> found;
  for (const ShellWord& word : words) {
    const bool is_short = is_one_of(word.text.substr(0, 2), "-N -c") || word.text.starts_with("-mcyclic");
    const std::string option = word.text.substr(0, is_short ? 2 : word.text.find('='));
    if (is_one_of(option, placement_options)) found.push_back(option);
  }
  return found;
}

}  // namespace fabrisim
