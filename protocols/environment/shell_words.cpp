#include "protocols/environment/shell_words.hpp"

#include <algorithm>
#include <utility>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

class Splitter {
 public:
  explicit Splitter(std::string_view script) : rest_(script) {}

  std::vector<ShellCommand> split() {
    while (!rest_.empty()) {
      if (rest_.starts_with("#SBATCH") && !in_word_ && command_.words.empty()) {
        add(take(7));
      } else if (rest_.front() == '#' && !in_word_) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("<<") && !rest_.starts_with("<<<")) {
        start_here_document();
      } else {
        read_piece();
      }
    }
    end_command(false);
    return std::move(commands_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    return taken;
  }

  void add(std::string_view text, bool substituted = false) {
    if (command_.words.empty()) command_.line = line_;
    if (!std::exchange(in_word_, true)) command_.words.emplace_back();
    command_.words.back().text += text;
    command_.words.back().substituted = command_.words.back().substituted || substituted;
  }

  void end_command(bool next_is_guarded) {
    in_word_ = false;
    if (command_.words.empty()) {
      command_.guarded = command_.guarded || next_is_guarded;
      return;
    }
    command_.guarded = command_.guarded || subshells_ > 0;
    commands_.push_back(std::exchange(command_, {{}, 0, next_is_guarded}));
  }

  void start_here_document() {
    take(rest_.starts_with("<<-") ? 3 : 2);
    take(rest_.find_first_not_of(" \t"));
    here_end_ = take(rest_.find_first_of(" \t\r\n;|>"));
    std::erase_if(here_end_, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
  }

  void skip_here_document() {
    while (!here_end_.empty() && !rest_.empty()) {
      if (trim(take(std::min(rest_.find('\n'), rest_.size() - 1) + 1)) == here_end_) here_end_.clear();
    }
  }

  /// Up to and including the bracket that closes the one at the start.
  std::string_view take_bracketed(char open, char close) {
    std::size_t end = 0;
    for (int depth = 0; end < rest_.size() && (depth > 0 || end == 0); ++end) {
      depth += (rest_[end] == open ? 1 : 0) - (rest_[end] == close ? 1 : 0);
    }
    return take(end);
  }

  void read_quoted(char quote) {
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += quote == '"' && rest_[end] == '\\' ? 2 : 1;
    const std::string_view text = rest_.substr(0, end);
    add(text, quote == '`' || (quote == '"' && text.find_first_of("$`") != std::string_view::npos));
    take(end + 1);
  }

  void read_piece() {
    const char letter = take(1).front();
    switch (letter) {
      case '\n':
        end_command(false);
        skip_here_document();
        break;
      case ';': end_command(false); break;
      case '&':
      case '|': end_command(true); break;
      case '(':
      case ')':
        end_command(false);
        subshells_ = std::max(0, subshells_ + (letter == '(' ? 1 : -1));
        break;
      case ' ':
      case '\t':
      case '\r': in_word_ = false; break;
      case '\\':
        if (rest_.starts_with('\r')) take(1);
        if (const std::string_view next = take(1); next != "\n") add(next);
        break;
      case '\'':
      case '"':
      case '`': read_quoted(letter); break;
      case '$':
        add("$", true);
        if (rest_.starts_with('(')) add(take_bracketed('(', ')'));
        if (rest_.starts_with('{')) add(take_bracketed('{', '}'));
        break;
      default: add({&letter, 1});
    }
  }

  std::string_view rest_;
  int line_ = 1;
  bool in_word_ = false;
  int subshells_ = 0;
  std::string here_end_;
  ShellCommand command_;
  std::vector<ShellCommand> commands_;
};

}  // namespace

std::vector<ShellCommand> split_commands(std::string_view script) { return Splitter(script).split(); }

}  // namespace fabrisim
