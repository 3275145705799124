#include "protocols/mpi/environment/job_script.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "protocols/mpi/environment/launchers.hpp"
#include "sim/io/format_names.hpp"
#include "sim/io/text_file.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

using Commands = std::span<const ShellCommand>;

/// These run the rest of their line.
constexpr std::string_view wrappers = "env timeout time nice stdbuf nohup exec command perf numactl taskset ddt map";
constexpr std::string_view submitters = "sbatch qsub bsub pjsub";
/// These only show or test their arguments.
constexpr std::string_view onlookers = "echo printf grep printenv which type test [ [[ ls";

std::string line_of(ShellWords words) {
  std::string text;
  for (const ShellWord& word : words) text.append(text.empty() ? "" : " ").append(word.text);
  return text;
}

/// Every variable that a text seems to set or unset, in whatever way, with its value if that is plain.
std::vector<std::pair<std::string, std::optional<std::string>>> mentions_in(std::string_view text) {
  std::vector<std::pair<std::string, std::optional<std::string>>> found;
  const auto words = split(text, " \t=;\"'");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto value = i + 1 < words.size() ? std::optional<std::string>(words[i + 1]) : std::nullopt;
    if (words[i - 1].ends_with("-mca")) found.emplace_back(fmt::format("OMPI_MCA_{}", words[i]), value);
    if (is_one_of(words[i - 1], "setenv -genv -env")) found.emplace_back(words[i], value);
    if (is_one_of(words[i - 1], "unset unsetenv -u --unset")) found.emplace_back(words[i], std::nullopt);
  }
  for (std::size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=', equals + 1)) {
    const std::size_t end = equals > 0 && (text[equals - 1] == '+' || text[equals - 1] == ':') ? equals - 1 : equals;
    std::size_t start = end;
    while (start > 0 && is_shell_name(text.substr(start - 1, 1))) --start;
    const std::string_view rest = text.substr(equals + 1, 256);
    if (start < end) found.emplace_back(text.substr(start, end - start), rest.substr(0, rest.find_first_of(" ,;")));
  }
  return found;
}

/// Follows a script's commands as far as the first launch, and then looks for what a later one would see differently.
class ScriptReader {
 public:
  explicit ScriptReader(std::string path) : path_(std::move(path)) {}

  JobScript read(std::string_view text) {
    follow(split_commands(text));
    launched_ ? note_later_changes(variables_) : take_exported(variables_);
    for (const Mention& mention : mentions_) {
      if (mention.value && seen_.contains({mention.name, *mention.value})) continue;
      script_.remarks.push_back(
          {mention.name, mention.place,
           "is changed in a way that is not read, or does not reach the launch; give it with --env"});
    }
    if (!ignored_.empty()) {
      script_.warnings.push_back(
          fmt::format("{}: placement options are not read ({}); use --ppn, --placement and --allocation", path_,
                      join({ignored_.begin(), ignored_.end()})));
    }
    if (trim(text).empty()) script_.warnings.push_back(path_ + ": the job script is empty");
    return std::move(script_);
  }

 private:
  struct Mention {
    std::string name;
    std::optional<std::string> value;
    std::string place;
  };

  void follow(Commands commands) {
    if (++nesting_ > 32) throw InputError("{}: functions, eval and here-documents nest past the limit of 32", place_);
    while (!commands.empty()) {
      const ShellCommand& command = commands.front();
      place_ = fmt::format("{}:{}", path_, command.line);
      const std::vector<ShellWord> words = variables_.expand(command.words);
      spend(1 + line_of(words).size() / 16);
      commands = commands.subspan(1);
      if (!words.empty() && (words[0].text == "function" || words[0].text.ends_with("()"))) {
        commands = define_function(command, words, commands);
      } else {
        follow(command, words);
      }
    }
    --nesting_;
  }

  /// Follows commands that another one stands for, under that one's condition.
  void follow_within(Commands commands) {
    const int depth = depth_;
    depth_ += conditional_ ? 1 : 0;
    follow(commands);
    depth_ = depth;
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > 2'000'000)
      throw InputError("{}: commands, and launches times variables, are past the limit of 2,000,000", place_);
  }

  /// Returns the commands after its body.
  Commands define_function(const ShellCommand& head, ShellWords words, Commands rest) {
    std::string name = words[words[0].text == "function" && words.size() > 1 ? 1 : 0].text;
    if (name.ends_with("()")) name.resize(name.size() - 2);
    std::vector<ShellCommand> body;
    int open = words.size() > 2 && words[2].text == "{" ? 1 : 0;
    if (open == 1 && head.words.size() > 3) {
      body.push_back(head);
      body.back().words.erase(body.back().words.begin(), body.back().words.begin() + 3);
    }
    for (bool first = open == 0; !rest.empty() && (open > 0 || first); first = false, rest = rest.subspan(1)) {
      ShellCommand& command = body.emplace_back(rest.front());
      const std::string start = command.words.front().front().text;
      open += (start == "{" ? 1 : 0) - (start == "}" ? 1 : 0);
      if ((first && start == "{") || (open == 0 && start == "}")) command.words.erase(command.words.begin());
    }
    std::erase_if(body, [](const ShellCommand& command) { return command.words.empty(); });
    functions_[name] = std::move(body);
    return rest;
  }

  void follow(const ShellCommand& command, ShellWords all) {
    const bool is_directive = !all.empty() && all[0].text.starts_with('#');
    const ShellWords words = skip_keywords(all);
    conditional_ = command.guarded || depth_ > 0;
    variables_.begin_command(place_, conditional_);
    const std::string place = place_;
    for (const WrittenWord& word : command.words) variables_.assign_defaults(word);
    if (!all.empty() && (all[0].text.starts_with("((") || is_one_of(all[0].text, "for select"))) doubt_named(all);
    if (words.empty() || is_one_of(all[0].text, "case for foreach select")) return;
    // A scheduler reads no directive that is indented, or that follows a command.
    if (is_directive && in_header_ && !command.guarded) apply_scheduler_options(words, variables_);
    if (words[0].text == "#SBATCH") note_placement(words);
    in_header_ = in_header_ && is_directive;
    const bool is_read = !is_directive && read_command(words, command.line);
    const bool writes =
        std::any_of(words.begin(), words.end(), [](const auto& word) { return word.text.starts_with('>'); });
    if (!is_read && (writes || !is_one_of(words[0].text, onlookers))) note_mentions(line_of(words), place, variables_);
    if (!command.here_document.empty()) read_here_document(command, words);
  }

  ShellWords skip_keywords(ShellWords words) {
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string& word = words.front().text;
      if (is_one_of(word, "if case for foreach while until select {")) {
        ++depth_;
      } else if (is_one_of(word, "fi endif esac done end }")) {
        depth_ = std::max(depth_ - 1, 0);
      } else if (!is_one_of(word, "then else elif do !")) {
        break;
      }
    }
    return words;
  }

  void note_mentions(std::string_view text, const std::string& place, const ShellVariables& after) {
    for (auto& [name, value] : mentions_in(text)) {
      if (!after.changed_by_command(name)) mentions_.push_back({name, value, place});
    }
  }

  void note_placement(ShellWords words) {
    for (const std::string& option : placement_options_in(words)) ignored_.insert(option);
  }

  void doubt_named(ShellWords words) {
    const std::string text = line_of(words);
    for (const std::string_view name : split(text, " ()=+-*/<>;,"))
      variables_.put_in_doubt(std::string(name), "is set by substitution");
  }

  void read_here_document(const ShellCommand& command, ShellWords words) {
    const std::string program = words[0].program();
    if (is_one_of(program, submitters) || is_one_of(program, "bash sh")) {
      // It is the job itself. The pipe that may lead to it is no condition.
      variables_.begin_command(place_, depth_ > 0);
      apply_scheduler_options(words, variables_);
      in_header_ = true;
      std::string text;
      for (const char letter : command.here_document) {
        if (letter == '$' && text.ends_with('\\')) text.pop_back();
        text += letter;
      }
      spend(text.size() / 16 + variables_.all().size());
      const ShellVariables outer = variables_;
      follow(split_commands(text, command.here_line));
      if (!is_one_of(program, submitters)) variables_ = outer;
      return;
    }
    int line = command.here_line;
    for (std::string_view rest = command.here_document; !rest.empty(); ++line) {
      const std::string_view text = rest.substr(0, rest.find('\n'));
      for (const auto& [name, value] : mentions_in(text)) {
        script_.remarks.push_back(
            {name, fmt::format("{}:{}", path_, line), "is in a here-document, which is not read; give it with --env"});
      }
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    }
  }

  /// Returns whether the line's mentions of variables are dealt with.
  bool read_command(ShellWords words, int line) {
    const auto first =
        std::find_if(words.begin(), words.end(), [](const auto& word) { return word.assigned_name().empty(); });
    if (first == words.end()) {
      for (const ShellWord& word : words) variables_.set(word, all_exported_);
      return false;
    }
    const std::string name = first->program();
    const ShellWords arguments(first + 1, words.end());
    const bool has_launcher = std::any_of(first, words.end(), is_launcher);
    if (const auto function = functions_.find(name); function != functions_.end()) {
      note_mentions(line_of({words.begin(), first}), place_, variables_);
      call(std::vector(function->second), arguments);
    } else if (name == "eval") {
      follow_within(split_commands(line_of(arguments), line));
    } else if (has_launcher && (is_launcher(*first) || is_one_of(name, wrappers))) {
      const auto only_asks = [](const ShellWord& word) { return is_one_of(word.text, "--version --help"); };
      if (std::none_of(first, words.end(), only_asks) && line_of({first, words.end()}).find("command -v") != 0)
        launch(words);
    } else {
      const bool runs_variable = is_one_of(name, wrappers) && std::any_of(first, words.end(), [](const auto& word) {
                                   return word.program().starts_with('$');
                                 });
      const bool is_unknown = name.starts_with('$') || runs_variable || (has_launcher && !is_one_of(name, onlookers));
      if (!read_builtin(name, arguments, line) && is_unknown && !launched_) note_possible_launch(words, line);
      return false;
    }
    return true;
  }

  void note_possible_launch(ShellWords words, int line) {
    spend(variables_.all().size());
    possible_launches_.emplace_back(line, variables_);
    const std::string text = line_of(words);
    for (const std::string_view option : {"env -i", "--export", "envnone", "envlist"}) {
      if (text.find(option) == std::string::npos) continue;
      script_.warnings.push_back(
          fmt::format("{}: the launcher on this line is not known, so `{}` is not read", place_, option));
    }
  }

  void call(const std::vector<ShellCommand>& body, ShellWords arguments) {
    const auto is_substituted = [](const ShellWord& word) { return word.substituted; };
    variables_.set_arguments({line_of(arguments), std::any_of(arguments.begin(), arguments.end(), is_substituted)});
    follow_within(body);
    variables_.set_arguments({"$@", true});
  }

  bool read_builtin(const std::string& name, ShellWords arguments, int line) {
    const auto has_flag = [&](char sign, char letter) {
      return std::any_of(arguments.begin(), arguments.end(), [&](const ShellWord& word) {
        return word.text.starts_with(sign) && word.text.find(letter) != std::string::npos;
      });
    };
    if (is_one_of(name, "export declare typeset readonly local unset unsetenv")) {
      const bool unexports = has_flag('+', 'x') || (name == "export" && has_flag('-', 'n'));
      if (!has_flag('-', 'f')) declare(name, arguments, name == "export" || has_flag('-', 'x'), unexports);
    } else if (name == "setenv" && arguments.size() == 2) {
      variables_.set({arguments[0].text + "=" + arguments[1].text, arguments[1].substituted}, true);
    } else if (name == "set") {
      const std::string text = line_of(arguments);
      all_exported_ = has_flag('-', 'a') || text.ends_with("-o allexport") ||
                      (all_exported_ && !has_flag('+', 'a') && !text.ends_with("+o allexport"));
    } else if (name == "source" || name == ".") {
      script_.warnings.push_back(fmt::format("{}: a sourced file is not read; pass its variables with --env", place_));
    } else if (name == "alias" && arguments.size() == 1 && !arguments[0].assigned_name().empty()) {
      const std::string& text = arguments[0].text;
      functions_[arguments[0].assigned_name()] = split_commands(text.substr(text.find('=') + 1) + " \"$@\"", line);
    } else if (name == "exit" && !conditional_ && nesting_ == 1) {
      if (!std::exchange(launched_, true)) take_exported(variables_);
    } else if (is_one_of(name, "read let") || (name == "printf" && has_flag('-', 'v'))) {
      doubt_named(arguments);
    } else {
      return false;
    }
    return true;
  }

  void declare(const std::string& command, ShellWords arguments, bool exports, bool unexports) {
    for (const ShellWord& word : arguments) {
      const std::string name = word.text.substr(0, word.text.find('='));
      if (name.find('$') != std::string::npos) {
        script_.warnings.push_back(
            fmt::format("{}: the names in `{} {:.40}` are not known without running it; pass its variables with --env",
                        place_, command, word.text));
      } else if (command.starts_with("unset")) {
        variables_.unset(name);
      } else {
        variables_.set(word, !unexports && (exports || all_exported_));
        if (unexports) variables_.unexport(name);
      }
    }
  }

  void launch(ShellWords words) {
    spend(variables_.all().size());
    note_placement(words);
    ShellVariables of_ranks = variables_;
    apply_launch(words, of_ranks);
    note_mentions(line_of(words), place_, of_ranks);
    if (line_of(words).find(" --export-file") != std::string::npos)
      script_.warnings.push_back(fmt::format("{}: --export-file is not read; pass its variables with --env", place_));
    if (std::exchange(launched_, true)) {
      note_later_changes(of_ranks);
      return;
    }
    take_exported(of_ranks);
    for (const auto& [name, state] : variables_.all()) {
      if (variables_.passed_on(name) == nullptr) continue;
      seen_.emplace(name, state.assignment.value);
      if (of_ranks.passed_on(name) != nullptr) continue;
      script_.remarks.push_back(
          {name, place_,
           "is not passed on by this launch, because of `env`, the launcher's options or #SBATCH --export"});
    }
  }

  void take_exported(const ShellVariables& variables) {
    for (const auto& [name, state] : variables.all()) {
      if (!state.has_value) continue;
      if (state.exported) {
        script_.exported.push_back(state.assignment);
        seen_.emplace(name, state.assignment.value);
      } else {
        script_.remarks.push_back({name, state.assignment.place, "is not exported, so the library does not see it"});
      }
    }
    // A container gets these without their prefix, and they win there.
    for (const std::string_view prefix : {"SINGULARITYENV_", "APPTAINERENV_"}) {
      for (const auto& [name, state] : variables.all()) {
        if (!name.starts_with(prefix) || !state.has_value || !state.exported) continue;
        script_.exported.emplace_back(state.assignment).name.erase(0, prefix.size());
      }
    }
    for (const auto& [line, earlier] : possible_launches_) note_changes_since(line, earlier, variables);
  }

  void note_changes_since(int line, const ShellVariables& earlier, const ShellVariables& now) {
    spend(now.all().size());
    std::set<std::string> changed;
    for (const ShellVariables* const side : {&earlier, &now}) {
      for (const auto& [name, state] : side->all()) {
        const Assignment* const before = earlier.passed_on(name);
        const Assignment* const after = now.passed_on(name);
        if (before == nullptr || after == nullptr ? before != after : before->value != after->value)
          changed.insert(name);
      }
    }
    for (const std::string& name : changed) {
      script_.remarks.push_back(
          {name, fmt::format("{}:{}", path_, line),
           "changes after this line, whose command is not understood and is taken not to be the launch"});
    }
  }

  void note_later_changes(const ShellVariables& variables) {
    for (const auto& [name, state] : variables.all()) {
      if (variables.passed_on(name) != nullptr && seen_.emplace(name, state.assignment.value).second) {
        script_.remarks.push_back(
            {name, state.assignment.place, "is set after the first launch, which is the one that is simulated"});
      }
    }
  }

  std::string path_;
  std::string place_;
  ShellVariables variables_;
  std::map<std::string, std::vector<ShellCommand>> functions_;
  /// Lines before the launch whose commands are not known, with the variables there.
  std::vector<std::pair<int, ShellVariables>> possible_launches_;
  std::vector<Mention> mentions_;
  std::set<std::string> ignored_;
  /// The names and values that a launch has had, or that have had their remark.
  std::set<std::pair<std::string, std::string>> seen_;
  std::size_t steps_ = 0;
  JobScript script_;
  int depth_ = 0;
  int nesting_ = 0;
  bool conditional_ = false;
  bool all_exported_ = false;
  bool in_header_ = true;
  bool launched_ = false;
};

}  // namespace

JobScript read_job_script(const std::string& path) {
  const std::string text = read_text(path, mebibytes(4));
  if (format_name(path) != shell_script_format) refuse_known_format(path, "a job script");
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
