#include <algorithm>
#include <set>
#include <span>

#include "sim/text.hpp"
#include "tools/calibration/readers.hpp"
#include "tools/calibration/run_heading.hpp"
#include "tools/calibration/table_rows.hpp"

namespace fabrisim {
namespace {

using Words = TableRows::Words;

/// Nodes are numbered as they first appear, and hold as many ranks as the fullest.
void place_on_hosts(Curve& curve, const std::vector<std::string>& hosts) {
  std::map<std::string, std::pair<std::uint32_t, std::uint32_t>> nodes;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> slots;
  for (const std::string& host : hosts) {
    auto& [node, taken] = nodes.try_emplace(host, static_cast<std::uint32_t>(nodes.size()), 0U).first->second;
    slots.emplace_back(node, taken++);
    curve.ranks_per_node = std::max(curve.ranks_per_node, taken);
  }
  curve.nodes = static_cast<std::uint32_t>(nodes.size());
  for (const auto& [node, slot] : slots) curve.places.push_back(node * curve.ranks_per_node + slot);
}

/// OSU and IMB both print a title, then the columns' names, then rows. Anything else may lie between.
class TableReader {
 public:
  TableReader(const std::string& path, const Warn& warn) : lines_(path, LineReader::Comments::keep), warn_(warn) {}

  std::vector<Curve> read() {
    while (lines_.next()) {
      // A launcher may put the rank in front of each line.
      std::string_view line = lines_.line();
      const std::string_view first = line.substr(0, line.find_first_of(" \t"));
      if (first.size() > 1 && ((first.ends_with(':') && to_integer(first.substr(0, first.size() - 1))) ||
                               (first.starts_with('[') && first.ends_with(']'))))
        line = trim(line.substr(first.size()));
      const std::string spaced = with_single_spaces(line);
      const std::string text = lower(spaced);
      if (text.starts_with('#')) read_comment(spaced, text);
      if (is_open_) read_table(split(text, " "));
    }
    close();
    return curves_;
  }

 private:
  static std::string with_single_spaces(std::string_view line) {
    const Words words = split(line, " \t");
    return join({words.begin(), words.end()}, " ");
  }

  void close() {
    if (rows_) rows_->end(lines_, warn_);
    rows_.reset();
    is_open_ = false;
  }

  void leave_out(std::string_view name, std::string_view why) {
    warn_(fmt::format("{}: the benchmark '{:.60}' {}, and is left out", title_place_, name, why));
    close();
  }

  void begin(std::string_view name, bool on_gpu) {
    close();
    title_place_ = lines_.place();
    on_gpu_ = on_gpu;
    is_mixed_ = lists_ranks_ = false;
    const auto curve = curve_named(name);
    if (curve) curves_.push_back(*curve);
    is_open_ = curve.has_value();
    if (!curve) leave_out(name, "is not modelled");
  }

  /// OSU prints a table for each datatype under one title.
  void begin_datatype(std::string_view datatype) {
    if (curves_.back().points.empty()) return;
    Curve next = curves_.back();
    next.points.clear();
    next.name = fmt::format("{} ({})", next.name.substr(0, next.name.find(" (")), datatype);
    curves_.push_back(std::move(next));
  }

  void read_comment(std::string_view line, const std::string& text) {
    const Words words = split(line, " #");
    run_.read(text);
    if (words.size() > 3 && lower(words[0]) == "osu" && text.find(" test") != std::string::npos) {
      const auto start = static_cast<std::size_t>(words[2].data() - line.data());
      const std::string_view name = line.substr(start, std::max(start, text.rfind(" test")) - start);
      // "MPI_Put" and its like are one-sided, and "MPI-CUDA" and its like may have their buffers on a GPU.
      const std::string kind = lower(words[1]);
      run_ = {};
      begin(kind == "mpi" || kind.starts_with("mpi-") ? name : line, kind.starts_with("mpi-"));
    } else if (words.size() >= 2 && lower(words[0]) == "benchmarking") {
      begin(words[1], run_.is_on_gpu());
      if (is_open_) run_.apply_to(curves_.back(), title_place_, warn_);
    } else if (text.find("entering mpi_finalize") != std::string::npos) {
      close();
    }
    if (!is_open_) return;
    if (const Words parts = split(line, " #:."); parts.size() == 2 && lower(parts[0]) == "datatype")
      begin_datatype(parts[1]);
    if (curves_.back().points.empty()) read_conditions(text);
  }

  [[nodiscard]] std::uint32_t count_in(std::string_view word, std::string_view what) const {
    const std::int64_t number = to_integer(word).value_or(0);
    if (number < 1 || number > most_measured_ranks)
      lines_.refuse("'{}' needs a count from 1 to the limit of 4,194,304", what);
    return static_cast<std::uint32_t>(number);
  }

  void note_count(std::string_view line, std::string_view label, std::uint32_t& count, std::uint32_t factor) const {
    const std::size_t at = line.find(label);
    if (at == std::string_view::npos) return;
    const Words words = split(line.substr(at + label.size()), " =];");
    count = count_in(words.empty() ? "" : words.front(), label) * factor;
  }

  /// What stands between a title and its rows.
  void read_conditions(const std::string& text) {
    Curve& curve = curves_.back();
    if (text.find("buffer on ") != std::string::npos) {
      on_gpu_ = text.find("on host (h)") == std::string::npos;
      is_mixed_ = text.find("managed") != std::string::npos ||
                  (!on_gpu_ && text.find("on host (h)") == text.rfind("on host (h)"));
    }
    note_count(text, "#processes", curve.ranks, 1);
    note_count(text, "pairs:", curve.ranks, 2);
    note_count(text, "window size:", curve.window, 1);
    if (curve.window > 4096) lines_.refuse("the window is past the limit of 4,096 messages");
    const Words words = split(text, " #():");
    if (words.size() > 3 && words[1] == "additional") curve.waiting = count_in(words[0], "additional processes");
    if (words.size() > 3 && words[1] == "groups" && words[2] == "of") {
      curve.groups = count_in(words[0], "groups");
      curve.ranks = count_in(std::to_string(std::int64_t{curve.groups} * count_in(words[3], "groups of")), "groups of");
      lists_ranks_ = true;
    }
    if (text.find("rank order") != std::string::npos) lists_ranks_ = true;
    if (lists_ranks_ && !rows_) note_ranks(words);
  }

  /// IMB's `-map` reorders the ranks. They are listed after "Group 0:", and on lines of their own.
  void note_ranks(std::span<const std::string_view> words) {
    if (words.size() >= 2 && words[0] == "group") words = words.subspan(2);
    std::vector<std::uint32_t> ranks;
    for (const std::string_view word : words) {
      const std::int64_t rank = to_integer(word).value_or(-1);
      if (rank < 0 || rank >= most_measured_ranks) return;
      ranks.push_back(static_cast<std::uint32_t>(rank));
    }
    curves_.back().places.insert(curves_.back().places.end(), ranks.begin(), ranks.end());
  }

  void read_table(const Words& words) {
    Curve& curve = curves_.back();
    if (const auto rows = TableRows::under(words, curve)) {
      if (!rows_) settle_ranks();
      if (is_open_ && curve.points.empty()) rows_ = rows;
    } else if (rows_ && is_mixed_) {
      if (!words.empty() && to_real(words[0]))
        leave_out(curve.name, "ran on managed GPU buffers, or between a host and a GPU");
    } else if (rows_) {
      curve.on_gpus = on_gpu_;
      rows_->read(words, curve, lines_, warn_);
    }
  }

  void settle_ranks() {
    Curve& curve = curves_.back();
    std::vector<std::uint32_t>& places = curve.places;
    // IMB leaves out the middle of a long list.
    if (places.size() < curve.ranks && std::is_sorted(places.begin(), places.end())) places.clear();
    if (!places.empty() &&
        (places.size() != curve.ranks || std::set(places.begin(), places.end()).size() != curve.ranks))
      leave_out(curve.name, "does not list each of its ranks once");
    else if (curve.groups == 1 && lower(curve.name).starts_with("multi-"))
      leave_out(curve.name, "does not say what its groups are");
    else if (curve.needs_layout && places.empty() && curve.ranks > 0 && run_.hosts().size() == curve.ranks)
      place_on_hosts(curve, run_.hosts());
  }

  LineReader lines_;
  const Warn& warn_;
  std::vector<Curve> curves_;
  RunHeading run_;
  /// The last curve takes the lines that follow.
  bool is_open_ = false;
  std::string title_place_;
  bool on_gpu_ = false;
  bool is_mixed_ = false;
  bool lists_ranks_ = false;
  std::optional<TableRows> rows_;
};

}  // namespace

std::vector<Curve> read_tables(const std::string& path, const Warn& warn) { return TableReader(path, warn).read(); }

}  // namespace fabrisim
