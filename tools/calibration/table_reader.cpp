#include <algorithm>
#include <cmath>

#include "sim/line_reader.hpp"
#include "sim/text.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

using Words = std::vector<std::string_view>;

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
      line.starts_with('#') ? read_heading(line) : read_row(split(lower(line), " \t"));
    }
    return curves_;
  }

 private:
  void begin(std::string_view name) {
    const auto curve = curve_named(name);
    if (!curve) warn_(fmt::format("{}: the benchmark '{:.60}' is not modelled, and is left out", lines_.place(), name));
    if (curve) curves_.push_back(*curve);
    is_open_ = curve.has_value();
    columns_ = 0;
  }

  /// As in "Intel(R) MPI Benchmarks 2019 Update 1, MPI-1 part", or "MPI Benchmark Suite V3.2.3".
  void note_imb_version(const std::string& text) {
    const std::size_t at = text.find("mpi benchmark");
    if (at == std::string::npos || text.find("intel") > at) return;
    const Words numbers =
        split(std::string_view(text).substr(at, text.find(',', at) - at), " .abcdefghijklmnopqrstuvwxyz");
    if (numbers.empty()) return;
    const std::int64_t update = numbers.size() > 1 ? to_integer(numbers[1]).value_or(0) : 0;
    imb_names_blocks_ =
        std::pair(to_integer(numbers[0]).value_or(0), update) >= std::pair<std::int64_t, std::int64_t>(2019, 1);
  }

  void begin_imb(std::string_view name) {
    begin(name);
    on_gpu_ = false;
    if (!is_open_ || curves_.back().pattern != Pattern::collective) return;
    Curve& curve = curves_.back();
    curve.names_blocks = curve.collective == Collective::reduce_scatter_block ||
                         (curve.collective == Collective::reduce_scatter && imb_names_blocks_.value_or(true));
    if (curve.collective == Collective::reduce_scatter && !imb_names_blocks_) {
      warn_(
          fmt::format("{}: the line with IMB's version is missing, so sizes are taken as one rank's block, as they are "
                      "from 2019 Update 1 on",
                      lines_.place()));
    }
  }

  /// OSU prints a table for each datatype under one title.
  void begin_datatype(std::string_view datatype) {
    if (curves_.back().points.empty()) return;
    Curve next = curves_.back();
    next.points.clear();
    next.name = fmt::format("{} ({})", next.name.substr(0, next.name.find(" (")), datatype);
    curves_.push_back(std::move(next));
  }

  void note_count(std::string_view line, std::string_view label, std::uint32_t& count, std::uint32_t factor) const {
    const std::size_t at = line.find(label);
    if (at == std::string_view::npos) return;
    const Words words = split(line.substr(at + label.size()), " \t=]");
    const std::int64_t number = words.empty() ? 0 : to_integer(words.front()).value_or(0);
    if (number < 1 || number > 1 << 22)
      lines_.refuse("'{}' is not followed by a count from 1 to the limit of 4,194,304", label);
    count = static_cast<std::uint32_t>(number) * factor;
  }

  void read_heading(std::string_view written) {
    std::string spaced(written);
    std::replace(spaced.begin(), spaced.end(), '\t', ' ');
    const std::string_view line = spaced;
    const std::string text = lower(line);
    const Words words = split(line, " \t#");
    if (words.size() > 3 && lower(words[0]) == "osu" && text.find(" test") != std::string::npos) {
      const auto start = static_cast<std::size_t>(words[2].data() - line.data());
      const std::string_view name = line.substr(start, std::max(start, text.rfind(" test")) - start);
      // "MPI_Put" and its like are one-sided, and "MPI-CUDA" and its like may have their buffers on a GPU.
      const std::string kind = lower(words[1]);
      begin(kind == "mpi" || kind.starts_with("mpi-") ? name : line);
      on_gpu_ = kind.starts_with("mpi-");
    } else if (words.size() >= 2 && lower(words[0]) == "benchmarking") {
      begin_imb(words[1]);
    }
    note_imb_version(text);
    if (!is_open_) return;
    if (const Words parts = split(line, " #:."); parts.size() == 2 && lower(parts[0]) == "datatype")
      begin_datatype(parts[1]);
    Curve& curve = curves_.back();
    if (text.find("buffer on ") != std::string::npos) on_gpu_ = text.find("on host (h)") == text.rfind("on host (h)");
    note_count(text, "#processes", curve.ranks, 1);
    note_count(text, "pairs:", curve.ranks, 2);
    note_count(text, "window size:", curve.window, 1);
    if (curve.window > 4096) lines_.refuse("the window is past the limit of 4,096 messages");
    read_columns(split(text, " \t"));
  }

  void read_columns(const Words& names) {
    const bool is_barrier =
        curves_.back().pattern == Pattern::collective && curves_.back().collective == Collective::barrier;
    if (names.size() > 1 && names[0] == "#" && (names[1] == "size" || (is_barrier && names[1] == "avg"))) {
      // OSU: the size, then the mean. A message rate has more digits than its bandwidth.
      is_rate_ = std::find(names.begin(), names.end(), "messages/s") != names.end();
      column_ = is_barrier ? 0 : is_rate_ ? 2 : 1;
      columns_ = column_ + 1;
      has_sizes_ = !is_barrier;
    } else if (names[0] == "#bytes" || names[0] == "#repetitions") {
      const auto time = std::find_if(names.begin(), names.end(), [](std::string_view name) {
        return name.starts_with("t_avg") || name.starts_with("t[");
      });
      column_ = static_cast<std::size_t>(time - names.begin());
      columns_ = time == names.end() ? 0 : names.size();
      has_sizes_ = names[0] == "#bytes";
    }
  }

  void read_row(const Words& words) {
    if (!is_open_ || columns_ == 0 || words.empty() || !to_real(words[0])) return;
    if (on_gpu_) lines_.refuse("this was measured on GPU buffers; only host buffers can be fitted");
    Curve& curve = curves_.back();
    if (words.size() > 1 && (words[1].starts_with("out-of-mem") || words[1].starts_with("time-out") ||
                             words[1].starts_with("int-overflow")))
      return;
    const auto has_comma = [](std::string_view word) {
      return word.find(',') != std::string_view::npos &&
             word.find_first_not_of("0123456789,") == std::string_view::npos;
    };
    if (std::any_of(words.begin(), words.end(), has_comma))
      lines_.refuse("a number has a comma; write it with a decimal point");
    const std::int64_t bytes = has_sizes_ ? to_integer(words[0]).value_or(-1) : 0;
    const double value = words.size() >= columns_ ? to_real(words[column_]).value_or(-1) : -1;
    // The tools print two decimals, so a row with fewer at the file's end has lost digits.
    const bool is_cut = value >= 0 && lines_.is_unfinished() && words.size() == column_ + 1 &&
                        words[column_].size() - std::min(words[column_].find('.'), words[column_].size()) < 3;
    if (bytes < 0 || bytes > size_limit.count() || value < 0 || is_cut) {
      warn_(fmt::format("{}: this row is cut short or is no result, and is left out", lines_.place()));
      return;
    }
    // A size that does not rise is another benchmark's, whose title is missing.
    if (!curve.points.empty() && Bytes(bytes) <= curve.points.rbegin()->first)
      lines_.refuse("the size {} does not rise; is a benchmark's title missing?", bytes);
    const double seconds = !curve.is_stream() ? value * 1e-6
                           : is_rate_         ? 1 / value
                                              : static_cast<double>(bytes) / (value * 1e6);
    if (seconds > 0 && std::isfinite(seconds)) curve.points[Bytes(bytes)] = seconds;
  }

  LineReader lines_;
  const Warn& warn_;
  std::vector<Curve> curves_;
  bool is_open_ = false;
  std::size_t column_ = 0;
  std::size_t columns_ = 0;
  bool has_sizes_ = true;
  bool is_rate_ = false;
  bool on_gpu_ = false;
  std::optional<bool> imb_names_blocks_;
};

}  // namespace

std::vector<Curve> read_tables(const std::string& path, const Warn& warn) { return TableReader(path, warn).read(); }

}  // namespace fabrisim
