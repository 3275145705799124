#pragma once

#include <map>
#include <set>
#include <span>

#include "protocols/mpi/environment/shell_words.hpp"
#include "protocols/mpi/environment/variables.hpp"

namespace fabrisim {

/// A word as its command gets it.
struct ShellWord {
  std::string text;
  /// Only running the script would tell the text for sure.
  bool substituted = false;

  /// The NAME of `NAME=VALUE` or `NAME+=VALUE`; else empty.
  [[nodiscard]] std::string assigned_name() const;
  /// Without its folder.
  [[nodiscard]] std::string program() const { return text.substr(text.rfind('/') + 1); }
};
using ShellWords = std::span<const ShellWord>;

/// A shell's variables, as far as reading its script tells them.
class ShellVariables {
 public:
  struct State {
    Assignment assignment;
    bool has_value = false;
    bool exported = false;
  };

  /// Changes from now on are made at `place`. A conditional one leaves its variable in doubt.
  void begin_command(std::string place, bool conditional);
  /// Takes `NAME=VALUE`, or a bare name to export.
  void set(const ShellWord& word, bool exports);
  /// For each `${NAME:=default}` in the word.
  void assign_defaults(const WrittenWord& word);
  void unexport(const std::string& name);
  void unset(const std::string& name);
  /// For the environment of one command, which no condition puts in doubt.
  void remove(const std::string& name);
  void keep_only(const std::set<std::string>& names);
  /// What `$@` stands for.
  void set_arguments(ShellWord arguments) { arguments_ = std::move(arguments); }
  /// `why` is such as "is set by substitution".
  void put_in_doubt(const std::string& name, std::string why);

  /// Puts in the variables that are known, and splits their values as a shell does. Others stay as `$NAME`.
  [[nodiscard]] std::vector<ShellWord> expand(const std::vector<WrittenWord>& words) const;

  [[nodiscard]] const std::map<std::string, State>& all() const { return variables_; }
  /// Null unless a command that starts now gets the variable.
  [[nodiscard]] const Assignment* passed_on(const std::string& name) const;
  [[nodiscard]] bool changed_by_command(const std::string& name) const { return changed_.contains(name); }

 private:
  State& change(const std::string& name, bool substituted);
  [[nodiscard]] ShellWord value_of(const WordPiece& piece) const;
  void expand(const WrittenWord& word, std::vector<ShellWord>& words, std::size_t& bytes) const;

  std::map<std::string, State> variables_;
  std::set<std::string> changed_;
  ShellWord arguments_{"$@", true};
  std::string place_;
  bool conditional_ = false;
};

}  // namespace fabrisim
