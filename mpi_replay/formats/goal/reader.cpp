// Reads GOAL, the text schedules of the simulator LogGOPSim. For each rank, a schedule lists sends, receives and
// computations ("calc", in nanoseconds), and which must wait for which. Only those dependencies order a rank's tasks.
//
// The format has no collectives or communicators. Its `cpu` and `nic` fields are not honoured, which the result
// reports. The whole schedule is held in memory.

#include <algorithm>
#include <cctype>
#include <optional>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/formats/goal/schedule.hpp"
#include "mpi_replay/trace/trace_builder.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace goal {
namespace {

bool has_cycle(const Graph& graph) {
  std::vector<std::uint32_t> waiting_for;
  std::vector<std::uint32_t> reached;
  for (std::uint32_t index = 0; index < graph.tasks.size(); ++index) {
    waiting_for.push_back(graph.tasks[index].dependencies);
    if (waiting_for.back() == 0) reached.push_back(index);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Graph::Task& task = graph.tasks[reached[next]];
    for (const auto* const dependants : {&task.after_start, &task.after_end}) {
      std::copy_if(dependants->begin(), dependants->end(), std::back_inserter(reached),
                   [&](std::uint32_t index) { return --waiting_for[index] == 0; });
    }
  }
  return reached.size() < graph.tasks.size();
}

class Reader {
 public:
  explicit Reader(const std::string& path) : lines_(path) {
    info_.name = path;
    info_.format = "goal";
  }

  std::unique_ptr<Workload> read() {
    while (lines_.next()) {
      split_line();
      while (next_ < words_.size()) read_statement();
    }
    if (rank_ || in_comment_) lines_.refuse("the file ends within a block or a comment; is it whole?");
    if (graphs_.empty()) throw InputError("{}: expected num_ranks", info_.name);
    if (const auto missing = std::find(seen_.begin(), seen_.end(), false); missing != seen_.end()) {
      throw InputError("{}: rank {} has no block; is the file whole?", info_.name, missing - seen_.begin());
    }
    if (names_hardware_)
      info_.approximations.emplace_back(
          "The schedule names several CPUs or NICs; each rank has one core, and the NIC that its library chooses.");
    return make_schedule(std::move(info_), std::move(graphs_));
  }

 private:
  /// Splits the line into numbers, names and single punctuation marks, and drops its comments.
  void split_line() {
    words_.clear();
    next_ = 0;
    const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
    const auto in_name = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
    };
    for (std::string_view rest = lines_.line(); !rest.empty() && (in_comment_ || !rest.starts_with("//"));) {
      std::size_t length = 1;
      if (rest.starts_with(in_comment_ ? "*/" : "/*")) {
        in_comment_ = !in_comment_;
        length = 2;
      } else if (!in_comment_ && rest[0] != ' ' && rest[0] != '\t') {
        const bool is_number = rest[0] == '-' || is_digit(static_cast<unsigned char>(rest[0]));
        if (is_number || in_name(static_cast<unsigned char>(rest[0]))) {
          length = static_cast<std::size_t>(
              std::find_if_not(rest.begin() + 1, rest.end(), is_number ? +is_digit : +in_name) - rest.begin());
        }
        words_.push_back(rest.substr(0, length));
      }
      rest.remove_prefix(length);
    }
  }

  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < words_.size() ? words_[next_ + ahead] : "";
  }
  bool accept(std::string_view word) {
    if (peek() != word && (peek().size() != word.size() || lower(peek()) != word)) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view word) {
    if (!accept(word)) lines_.refuse("expected '{}' at '{:.20}'", word, peek());
  }
  std::int64_t number(std::int64_t least, std::int64_t most) {
    const auto value = to_integer(peek());
    if (!value || *value < least || *value > most)
      lines_.refuse("expected a whole number from {} to {} at '{:.20}'", least, most, peek());
    ++next_;
    return *value;
  }

  void read_statement() {
    if (graphs_.empty()) {
      expect("num_ranks");
      info_.ranks = static_cast<std::uint32_t>(number(1, rank_limit));
      info_.communicators = {Communicator::world(info_.ranks)};
      graphs_.resize(info_.ranks);
      seen_.resize(info_.ranks);
    } else if (!rank_) {
      expect("rank");
      rank_ = number(0, info_.ranks - 1);
      if (seen_[*rank_]) lines_.refuse("rank {} has a block already", *rank_);
      seen_[*rank_] = true;
      expect("{");
    } else if (accept("}")) {
      if (has_cycle(graphs_[*rank_])) lines_.refuse("the dependencies of rank {} form a loop", *rank_);
      labels_.clear();
      rank_.reset();
    } else if (const std::string second = lower(peek(1)); second == "requires" || second == "irequires") {
      read_dependency();
    } else {
      read_task();
    }
  }

  std::uint32_t labelled() {
    const auto found = labels_.find(peek());
    if (found == labels_.end()) lines_.refuse("'{:.20}' is not defined above in this block", peek());
    ++next_;
    return found->second;
  }

  void read_dependency() {
    std::vector<Graph::Task>& tasks = graphs_[*rank_].tasks;
    const std::uint32_t later = labelled();
    const bool on_start = lower(words_[next_++]) == "irequires";
    Graph::Task& earlier = tasks[labelled()];
    (on_start ? earlier.after_start : earlier.after_end).push_back(later);
    ++tasks[later].dependencies;
  }

  /// Tags have 32 bits and no sign, and all ones is the wildcard. A send with that one gets the tag below it.
  std::int32_t read_tag(bool sends) {
    constexpr std::int64_t all_ones = 0xffff'ffff;
    const std::int64_t tag = number(sends ? 0 : -1, all_ones);
    const std::int64_t kept = sends ? std::min(tag, all_ones - 1) : tag;
    if (kept == all_ones - 1 && top_tag_.value_or(tag) != tag)
      lines_.refuse("a send with the wildcard {} and the tag {} cannot both be used", all_ones, kept);
    if (kept == all_ones - 1) top_tag_ = tag;
    return static_cast<std::int32_t>(kept);
  }

  Operation read_message(bool sends) {
    Operation operation{.bytes = Bytes(number(0, size_limit.count())),
                        .call = sends ? send_call : receive_call,
                        .kind = sends ? OpKind::send : OpKind::receive};
    expect("b");
    expect(sends ? "to" : "from");
    const std::int64_t least = sends ? 0 : -1;
    const std::int64_t peer = number(least, info_.ranks - 1);
    operation.peer = peer < 0 ? any_source : static_cast<RankId>(peer);
    operation.tag = accept("tag") ? read_tag(sends) : 0;
    info_.has_wildcards = info_.has_wildcards || peer < 0 || operation.tag == any_tag;
    if (sends) info_.count_send(operation.bytes);
    return operation;
  }

  void read_task() {
    std::vector<Graph::Task>& tasks = graphs_[*rank_].tasks;
    if (peek(1) == ":") {
      if (!labels_.emplace(peek(), tasks.size()).second) lines_.refuse("'{:.20}' is defined twice", peek());
      next_ += 2;
    }
    const std::string kind = lower(peek());
    if (accept("calc")) {
      tasks.push_back({{.compute = nanoseconds(number(0, time_limit.count() / 1000)), .call = calc_call}});
    } else if (accept("send") || accept("recv")) {
      tasks.push_back({read_message(kind == "send")});
    } else {
      lines_.refuse("expected send, recv, calc or a dependency at '{:.20}'", peek());
    }
    ++info_.calls[kind];
    while (accept("cpu") || accept("nic")) names_hardware_ = number(0, 255) != 0 || names_hardware_;
  }

  LineReader lines_;
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
  bool in_comment_ = false;
  WorkloadInfo info_;
  std::vector<Graph> graphs_;
  std::vector<bool> seen_;
  std::optional<RankId> rank_;
  std::map<std::string, std::uint32_t, std::less<>> labels_;
  std::optional<std::int64_t> top_tag_;
  bool names_hardware_ = false;
};

}  // namespace
}  // namespace goal

TraceFormat goal_format() {
  return {"goal", "LogGOPSim's GOAL text: a .goal file of sends, receives, calcs and their dependencies",
          [](const std::filesystem::path& path) { return lower(path.extension().string()) == ".goal"; },
          [](const std::filesystem::path& anchor) { return goal::Reader(anchor).read(); }};
}

}  // namespace fabrisim
