// Reads SimGrid's time-independent (TI) traces: text with one action on each line, either in one file or in a listed
// file for each rank. Both the present syntax and that before SimGrid 3.20 are read. Compute is a count of
// floating-point operations, and there are no times.
//
// The format has no communicators, so every collective involves all ranks. It has no request ids either, so waits are
// matched by sender, receiver and tag. Derived datatypes, `waitAny` and non-blocking collectives are reported as
// incomplete.

#include <algorithm>
#include <cctype>
#include <climits>
#include <deque>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/formats/simgrid/translator.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace simgrid {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view blanks = " \t";

bool is_action_line(std::string_view line) {
  const auto words = split(line, blanks);
  const auto is_name = [](char letter) {
    return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  return words.size() >= 2 && to_integer(words[0]) && std::all_of(words[1].begin(), words[1].end(), is_name);
}

/// SimGrid takes paths from its working folder, which is lost once a trace is copied. So a path, and then each of
/// its tails, is tried beside the list.
std::optional<fs::path> locate(const fs::path& list, std::string_view line) {
  if (line.size() > PATH_MAX) return std::nullopt;
  std::string written(line);
  std::replace(written.begin(), written.end(), '\\', '/');
  std::error_code ignored;
  for (std::size_t start = 0;; start = written.find('/', start) + 1) {
    const fs::path beside = list.parent_path() / written.substr(start);
    if (fs::is_regular_file(beside, ignored)) return beside;
    if (written.find('/', start) == std::string::npos) break;
  }
  return fs::is_regular_file(written, ignored) ? std::optional<fs::path>(written) : std::nullopt;
}

std::string first_line(const fs::path& path) {
  try {
    LineReader lines(path);
    return lines.next() ? std::string(lines.line()) : std::string();
  } catch (const InputError&) {
    return {};  // not text, so not ours
  }
}

bool is_list(const fs::path& path) {
  const auto named = locate(path, first_line(path));
  return named && is_action_line(first_line(*named));
}

std::vector<fs::path> rank_files(const fs::path& anchor) {
  std::vector<fs::path> files;
  for (LineReader lines(anchor); lines.next();) {
    if (files.empty() && is_action_line(lines.line())) return {anchor};
    const auto path = locate(anchor, lines.line());
    if (!path && files.empty() && split(lines.line(), blanks).size() > 1) {
      lines.refuse("this is in no format that is read as a trace: '{:.60}' is neither a SimGrid action nor a file",
                   lines.line());
    }
    if (!path) {
      lines.refuse("rank {}'s file '{:.200}' is missing; a SimGrid list names one file for each rank", files.size(),
                   lines.line());
    }
    files.push_back(*path);
  }
  return files;
}

/// What to add to a complaint about a line.
std::string_view cut_hint(const LineReader& lines) {
  return lines.is_unfinished() ? "; the file ends within this line, before `finalize`: is it cut short?" : "";
}

std::int64_t rank_of(const LineReader& lines, std::span<const std::string_view> words) {
  const auto rank = to_integer(words[0]);
  if (!rank || *rank < 0 || *rank >= rank_limit || words.size() < 2)
    lines.refuse("expected a rank, then an action{}", cut_hint(lines));
  return *rank;
}

std::int64_t ranks_in(const fs::path& file) {
  std::vector<bool> seen;
  std::vector<std::string_view> words;
  for (LineReader lines(file); lines.next();) {
    split_into(words, lines.line(), blanks);
    const auto rank = static_cast<std::size_t>(rank_of(lines, words));
    if (rank >= seen.size()) seen.resize(rank + 1);
    seen[rank] = true;
  }
  if (const auto gap = std::find(seen.begin(), seen.end(), false); gap != seen.end()) {
    throw InputError("{}: rank {} has no actions; is this one rank's file? Name the list file", file.string(),
                     gap - seen.begin());
  }
  return std::ssize(seen);
}

class Reader {
 public:
  Reader(const fs::path& anchor, std::span<const fs::path> files, std::int64_t ranks)
      : builder_(anchor, "simgrid", ranks), dialect_(files, builder_) {}

  /// Reads a file that holds the actions of `count` ranks from `first` on.
  void read(const fs::path& file, RankId first, std::uint32_t count) {
    std::deque<Translator> translators;
    for (RankId rank = first; rank < first + count; ++rank) {
      translators.emplace_back(builder_, dialect_, rank, std::clamp<std::size_t>(65536 / count, 16, 4096));
    }
    std::vector<std::string_view> words;
    bool empty = true;
    for (LineReader lines(file); lines.next(); empty = false) {
      split_into(words, lines.line(), blanks);
      const std::int64_t rank = rank_of(lines, words);
      if (rank < first || rank - first >= count) {
        lines.refuse("an action of rank {}, in the file that the list gives for rank {}; put the list in rank order",
                     rank, first);
      }
      try {
        translators[static_cast<std::size_t>(rank - first)].translate(action(words[1]), std::span(words).subspan(2));
      } catch (const InputError& error) {
        lines.refuse("rank {}: {}: {}{}", rank, words[1], error.what(), cut_hint(lines));
      }
    }
    if (empty) throw InputError("{}: rank {}'s file is empty; copy the whole trace", file.string(), first);
    for (RankId rank = first; rank < first + count; ++rank) {
      check_end(translators[rank - first], file, rank);
      translators[rank - first].close();
    }
  }

  std::unique_ptr<Workload> finish() { return builder_.finish(); }

 private:
  /// A tracer ends every rank with `finalize`. A hand-written trace may do without it if it does without `init`, other
  /// than to name an idle rank.
  void check_end(const Translator& translator, const fs::path& file, RankId rank) {
    any_finalized_ = any_finalized_ || translator.has_finalized();
    if (translator.has_initialized() && !translator.has_finalized()) {
      if (unfinalized_.empty()) unfinalized_ = fmt::format("{}: rank {}", file.string(), rank);
      any_stopped_midway_ = any_stopped_midway_ || translator.actions() > 1;
    }
    if (!unfinalized_.empty() && (any_finalized_ || any_stopped_midway_)) {
      throw InputError(
          "{} has `init` but no `finalize`, so the trace is cut short; copy or record it whole, or add that line if "
          "nothing is missing",
          unfinalized_);
    }
  }

  const Action& action(std::string_view name) {
    const auto found = actions_.find(name);
    return found != actions_.end() ? found->second : actions_.emplace(name, action_named(name, builder_)).first->second;
  }

  TraceBuilder builder_;
  Dialect dialect_;
  /// The first such rank, with its file.
  std::string unfinalized_;
  bool any_finalized_ = false;
  bool any_stopped_midway_ = false;
  std::map<std::string, Action, std::less<>> actions_;
};

std::unique_ptr<Workload> read(const fs::path& anchor) {
  const std::vector<fs::path> files = rank_files(anchor);
  const std::int64_t ranks = files.size() == 1 ? ranks_in(files.front()) : std::ssize(files);
  Reader reader(anchor, files, ranks);
  const auto ranks_a_file = static_cast<std::uint32_t>(files.size() == 1 ? ranks : 1);
  for (RankId rank = 0; rank < files.size(); ++rank) reader.read(files[rank], rank, ranks_a_file);
  return reader.finish();
}

}  // namespace
}  // namespace simgrid

TraceFormat simgrid_format() {
  return {"simgrid", "SimGrid's time-independent text: a list of one file for each rank, or one file for all",
          simgrid::is_list, simgrid::read};
}

}  // namespace fabrisim
