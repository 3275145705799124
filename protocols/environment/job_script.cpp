#include "protocols/environment/job_script.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "protocols/environment/shell_words.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/text_file.hpp"

namespace fabrisim {
namespace {

using Words = std::span<const ShellWord>;

bool is_one_of(std::string_view word, std::string_view list) {
  const auto words = split(list, " ");
  return std::find(words.begin(), words.end(), word) != words.end();
}

constexpr std::string_view launchers =
    "srun mpirun mpiexec mpiexec.hydra mpirun_rsh aprun jsrun runjob lrun orterun ibrun flux";
constexpr std::string_view placement_options =
    "-N --nodes --ntasks-per-node --tasks-per-node --ntasks-per-socket --ntasks-per-core -m --distribution --cpu-bind "
    "--cpu_bind --gpu-bind --mem-bind -w --nodelist --exclude --switches --contiguous --hint -c --cpus-per-task "
    "--map-by "
    "--rank-by --bind-to -ppn --ppn -npernode --npernode --mapping --ranks-per-node --hostfile --rankfile "
    "--ntasks-per-gpu --threads-per-core --rs_per_host --tasks_per_rs";

bool is_name(std::string_view text) {
  return !text.empty() && upper(text).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
}

class ScriptReader {
 public:
  explicit ScriptReader(std::string path) : path_(std::move(path)) {}

  JobScript read(std::string_view text) {
    for (const ShellCommand& command : split_commands(text)) {
      place_ = fmt::format("{}:{}", path_, command.line);
      const Words words = skip_keywords(command.words);
      conditional_ = command.guarded || depth_ > 0;
      std::vector<std::string> texts;
      for (const ShellWord& word : words) texts.push_back(word.text);
      note_mentions(join(texts, " "));
      if (!words.empty()) read_command(words);
    }
    launched_ ? note_later_changes() : take_exported();
    if (!ignored_.empty()) {
      script_.warnings.push_back(
          fmt::format("{}: placement options are not read ({}); use --ppn, --placement and --allocation", path_,
                      join({ignored_.begin(), ignored_.end()})));
    }
    return std::move(script_);
  }

 private:
  struct State {
    Assignment assignment;
    bool has_value = false;
    bool exported = false;
  };

  Words skip_keywords(Words words) {
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string& word = words.front().text;
      if (is_one_of(word, "if case for while until select {")) {
        ++depth_;
      } else if (is_one_of(word, "fi esac done }")) {
        depth_ = std::max(depth_ - 1, 0);
      } else if (word == "function" && words.size() > 1) {
        words = words.subspan(1);
      } else if (!is_one_of(word, "then else elif do time exec env !")) {
        break;
      }
    }
    return words;
  }

  void note_mentions(std::string_view text) {
    // The launcher, or its options, may be kept in a variable of the shell.
    const auto words = split(text, " \t=");
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1].ends_with("-mca"))
        script_.mentioned.push_back({fmt::format("OMPI_MCA_{}", words[i]), "", place_});
    }
    for (std::size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=', equals + 1)) {
      std::size_t start = equals;
      while (start > 0 && is_name(text.substr(start - 1, 1))) --start;
      if (start < equals) script_.mentioned.push_back({std::string(text.substr(start, equals - start)), "", place_});
    }
  }

  static bool is_launcher(const ShellWord& word) {
    return is_one_of(std::filesystem::path(word.text).filename().string(), launchers);
  }

  static bool is_assignment(const ShellWord& word) {
    const std::size_t equals = word.text.find('=');
    return equals != std::string::npos && is_name(std::string_view(word.text).substr(0, equals));
  }

  void read_command(Words words) {
    const auto first = std::find_if_not(words.begin(), words.end(), is_assignment);
    const std::string name = first == words.end() ? "" : std::filesystem::path(first->text).filename().string();
    const Words arguments = first == words.end() ? Words() : Words(first + 1, words.end());
    const bool exports =
        name == "export" || (is_one_of(name, "declare typeset") && !arguments.empty() && arguments[0].text == "-x");
    if (exports && !arguments.empty() && arguments[0].text == "-n") {
      for (const ShellWord& word : arguments) unset(word.text);
    } else if (name.empty() || exports) {
      for (const ShellWord& word : exports ? arguments : words) set(word, exports || all_exported_);
    } else if (name == "setenv" && arguments.size() == 2) {
      set({arguments[0].text + "=" + arguments[1].text, arguments[1].substituted}, true);
    } else if (name == "unset") {
      for (const ShellWord& word : arguments) unset(word.text);
    } else if (name == "set" && !arguments.empty()) {
      all_exported_ = arguments[0].text == "-a" || (all_exported_ && arguments[0].text != "+a");
    } else if (name == "source" || name == ".") {
      script_.warnings.push_back(fmt::format("{}: a sourced file is not read; pass its variables with --env", place_));
    } else if (name == "#SBATCH" || is_launcher(*first) ||
               (is_one_of(name, "timeout time nice stdbuf nohup") && std::any_of(first, words.end(), is_launcher))) {
      read_launch(words, name != "#SBATCH");
    }
  }

  void note_change(State& state, const std::string& name, bool substituted) {
    state.assignment.name = name;
    state.assignment.place = place_;
    state.assignment.from_script = true;
    state.assignment.doubt = substituted ? "is set by substitution" : conditional_ ? "is set conditionally" : "";
  }

  void set(const ShellWord& word, bool exports) {
    const std::string name = word.text.substr(0, word.text.find('='));
    if (!is_name(name)) return;
    State& state = variables_[name];
    if (is_assignment(word)) {
      state.assignment.value = word.text.substr(name.size() + 1);
      state.has_value = true;
      note_change(state, name, word.substituted);
    } else if (conditional_ && !state.exported) {
      note_change(state, name, false);
    }
    state.exported = state.exported || exports;
  }

  void unset(const std::string& name) {
    if (!conditional_) variables_.erase(name);
    if (variables_.contains(name)) note_change(variables_[name], name, false);
  }

  void read_launch(Words words, bool launches) {
    passed_on_ += variables_.size();
    if (passed_on_ > 2'000'000)
      throw InputError("{}: launches times variables are past the limit of 2,000,000", place_);
    const std::map<std::string, State> before = variables_;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& text = words[i].text;
      const std::string option = is_one_of(text.substr(0, 2), "-N -c") || text.starts_with("-mcyclic")
                                     ? text.substr(0, 2)
                                     : text.substr(0, text.find('='));
      if (is_one_of(option, placement_options)) ignored_.insert(option);
      if (is_one_of(text, "-genv -env") && i + 2 < words.size() && is_name(words[i + 1].text)) {
        set({words[i + 1].text + "=" + words[i + 2].text, words[i + 2].substituted}, true);
      } else if (is_one_of(text, "--mca -mca --gmca -gmca --omca") && i + 2 < words.size()) {
        set({"OMPI_MCA_" + words[i + 1].text + "=" + words[i + 2].text, words[i + 2].substituted}, true);
      } else if (option == "--export") {
        if (launches && text.starts_with("--export=") && !text.starts_with("--export=ALL")) variables_.clear();
        for (const auto item : split(std::string_view(text).substr(option.size() + (text == option ? 0 : 1)), ","))
          set({std::string(item), words[i].substituted}, true);
      } else if (is_assignment(words[i]) || (i > 0 && words[i - 1].text == "-x")) {
        set(words[i], true);
      }
    }
    if (!launches) return;
    if (!std::exchange(launched_, true)) take_exported();
    note_later_changes();
    variables_ = before;
  }

  void take_exported() {
    for (const auto& [name, state] : variables_) {
      if (state.has_value && state.exported) {
        script_.exported.push_back(state.assignment);
        seen_.emplace(state.assignment.name, state.assignment.value);
      }
      if (state.has_value && !state.exported) script_.unexported.push_back(state.assignment);
    }
  }

  void note_later_changes() {
    for (const auto& [name, state] : variables_) {
      const Assignment& now = state.assignment;
      if (state.has_value && state.exported && seen_.emplace(now.name, now.value).second) script_.later.push_back(now);
    }
  }

  std::string path_;
  std::string place_;
  std::map<std::string, State> variables_;
  std::set<std::string> ignored_;
  /// The names and values that a launch has had.
  std::set<std::pair<std::string, std::string>> seen_;
  std::size_t passed_on_ = 0;
  JobScript script_;
  int depth_ = 0;
  bool conditional_ = false;
  bool all_exported_ = false;
  bool launched_ = false;
};

}  // namespace

JobScript read_job_script(const std::string& path) {
  const std::string text = read_text(path, mebibytes(4));
  for (const char* pasted : {"\u00a0", "\u201c", "\u201d", "\u2018", "\u2019"}) {
    const std::size_t at = text.find(pasted);
    const std::size_t line = text.rfind('\n', at) + 1;
    if (at != std::string::npos && trim(std::string_view(text).substr(line)).starts_with("export")) {
      throw InputError("{}: an export line has a no-break space or a curly quote, which a shell would not take", path);
    }
  }
  return ScriptReader(path).read(text);
}

}  // namespace fabrisim
