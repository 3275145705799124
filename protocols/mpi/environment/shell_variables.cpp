#include "protocols/mpi/environment/shell_variables.hpp"

#include <utility>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

void limit_expansion(std::size_t bytes, const std::string& place) {
  if (bytes > std::size_t{1} << 20U) throw InputError("{}: variables expand past the limit of 1 MiB", place);
}

}  // namespace

std::string ShellWord::assigned_name() const {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) return "";
  std::string name = text.substr(0, equals);
  if (name.ends_with('+')) name.pop_back();
  return is_shell_name(name) ? name : "";
}

void ShellVariables::begin_command(std::string place, bool conditional) {
  place_ = std::move(place);
  conditional_ = conditional;
  changed_.clear();
}

ShellVariables::State& ShellVariables::change(const std::string& name, bool substituted) {
  changed_.insert(name);
  State& state = variables_[name];
  const char* const doubt = conditional_ ? "is set conditionally" : substituted ? "is set by substitution" : "";
  state.assignment = {name, state.assignment.value, place_, doubt, true};
  return state;
}

void ShellVariables::set(const ShellWord& word, bool exports) {
  const std::string name = word.assigned_name();
  if (name.empty()) {
    if (!exports || !is_shell_name(word.text)) return;
    if (conditional_ && !variables_[word.text].exported) change(word.text, false);
    variables_[word.text].exported = true;
    return;
  }
  const bool appends = word.text[name.size()] == '+';
  const State& before = variables_[name];
  State& state = change(name, word.substituted || (appends && (!before.has_value || !before.assignment.doubt.empty())));
  if (!appends) state.assignment.value.clear();
  state.assignment.value += word.text.substr(word.text.find('=') + 1);
  limit_expansion(appends ? state.assignment.value.size() : 0, place_);
  state.has_value = true;
  state.exported = state.exported || exports;
}

void ShellVariables::assign_defaults(const WrittenWord& word) {
  for (const WordPiece& piece : word) {
    const std::size_t mark = piece.text.find(":=");
    if (!piece.is_expansion || !piece.text.starts_with('{') || mark == std::string::npos) continue;
    const ShellWord value = value_of(piece);
    set({piece.text.substr(1, mark - 1) + "=" + value.text, value.substituted}, false);
  }
}

void ShellVariables::unexport(const std::string& name) {
  if (passed_on(name) == nullptr) return;
  (conditional_ ? change(name, false) : variables_[name]).exported = conditional_;
}

void ShellVariables::unset(const std::string& name) {
  if (conditional_ && variables_.contains(name)) {
    change(name, false);
  } else {
    remove(name);
  }
}

void ShellVariables::remove(const std::string& name) {
  changed_.insert(name);
  variables_.erase(name);
}

void ShellVariables::keep_only(const std::set<std::string>& names) {
  std::erase_if(variables_, [&](const auto& entry) { return !names.contains(entry.first); });
}

void ShellVariables::put_in_doubt(const std::string& name, std::string why) {
  if (variables_.contains(name)) change(name, false).assignment.doubt = std::move(why);
}

const Assignment* ShellVariables::passed_on(const std::string& name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() && found->second.has_value && found->second.exported ? &found->second.assignment
                                                                                        : nullptr;
}

ShellWord ShellVariables::value_of(const WordPiece& piece) const {
  std::string_view name = piece.text;
  if (name.starts_with("(which ") || name.starts_with("(command -v "))
    return {std::string(split(name, " )").back()), true};
  if (name.starts_with('{') && name.ends_with('}')) name = name.substr(1, name.size() - 2);
  if (name == "@" || name == "*") return arguments_;
  if (const auto position = to_integer(name); position > 0 && !arguments_.substituted) {
    const auto arguments = split(arguments_.text, " ");
    return {*position > std::ssize(arguments) ? "" : std::string(arguments[static_cast<std::size_t>(*position - 1)])};
  }
  if (name.ends_with("[@]") || name.ends_with("[*]")) name.remove_suffix(3);
  const std::size_t fallback = std::min(name.find(":-"), name.find(":="));
  const auto found = variables_.find(std::string(name.substr(0, fallback)));
  const bool known = found != variables_.end() && found->second.has_value;
  if (known && (fallback == std::string_view::npos || !found->second.assignment.value.empty()))
    return {found->second.assignment.value, !found->second.assignment.doubt.empty()};
  // The default in `${NAME:-default}` is a guess, since the job may inherit the variable.
  if (fallback != std::string_view::npos && is_shell_name(name.substr(0, fallback)))
    return {std::string(name.substr(fallback + 2)), true};
  return {"$" + piece.text, true};
}

void ShellVariables::expand(const WrittenWord& word, std::vector<ShellWord>& words, std::size_t& bytes) const {
  const bool assigns = !word.front().is_expansion && !ShellWord{word.front().text}.assigned_name().empty();
  bool open = false;
  const auto append = [&](std::string_view text, bool substituted) {
    if (!std::exchange(open, true)) words.emplace_back();
    words.back().text += text;
    words.back().substituted = words.back().substituted || substituted;
  };
  for (const WordPiece& piece : word) {
    const ShellWord value = piece.is_expansion ? value_of(piece) : ShellWord{piece.text};
    limit_expansion(bytes += piece.is_expansion ? value.text.size() : 0, place_);
    const bool is_list = piece.text == "@" || piece.text.ends_with("[@]}");
    if (!piece.is_expansion || assigns || (piece.quoted && !is_list) || value.text == "$" + piece.text) {
      append(value.text, value.substituted);
      continue;
    }
    for (const char letter : value.text) {
      open = open && !trim({&letter, 1}).empty();
      if (!trim({&letter, 1}).empty()) append({&letter, 1}, value.substituted);
    }
  }
}

std::vector<ShellWord> ShellVariables::expand(const std::vector<WrittenWord>& words) const {
  std::vector<ShellWord> expanded;
  std::size_t bytes = 0;
  for (const WrittenWord& word : words) expand(word, expanded, bytes);
  return expanded;
}

}  // namespace fabrisim
