#include <algorithm>
#include <filesystem>

#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

/// Without the prefix that `srun -l` or `mpirun --tag-output` puts before each line.
std::string_view without_launchers_label(std::string_view line) {
  const std::size_t colon = line.find(':');
  const std::string_view label = line.substr(0, colon);
  const bool is_label = colon != std::string_view::npos && (to_integer(label) || label.ends_with("<stdout>"));
  return is_label ? trim(line.substr(colon + 1)) : line;
}

/// Of a text that holds the name of one of the suite's programs.
std::optional<Curve> test_named_in(std::string text) {
  text = lower(text);
  std::erase_if(text, [](char letter) { return letter == '_' || letter == '-'; });
  // A longer name comes before one that it contains.
  for (const char* const name : {"allreduce", "reducescatter", "allgather", "alltoall", "broadcast", "bcast",
                                 "sendrecv", "reduce", "gather", "scatter"}) {
    if (text.find(name) != std::string::npos) return curve_named(name);
  }
  return std::nullopt;
}

class NcclTestsReader {
 public:
  NcclTestsReader(const std::string& path, const std::string& benchmark, const Warn& warn)
      : lines_(path, LineReader::Comments::keep),
        warn_(warn),
        usual_(test_named_in(benchmark.empty() ? std::filesystem::path(path).filename().string() : benchmark)) {}

  std::vector<Curve> read() {
    while (lines_.next()) {
      const std::string_view line = without_launchers_label(lines_.line());
      const std::vector<std::string_view> words = split(line, " \t");
      if (line.starts_with('#')) {
        read_comment(line, words);
      } else if (columns_after_time_ && words.size() > 1 && to_integer(words[0]) && to_integer(words[1])) {
        read_row(words);
      }
    }
    return std::move(curves_);
  }

 private:
  void read_comment(std::string_view line, const std::vector<std::string_view>& words) {
    const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
    if (has("starting:")) named_ = std::string(words.back());
    if (has("nThread")) {
      hosts_.clear();
      ranks_ = 0;
      columns_after_time_.reset();
    }
    if (const auto on = std::ranges::find(words, "on"); has("Rank") && has("Pid") && words.end() - on > 1) {
      if (++ranks_ > most_measured_ranks) lines_.refuse("past the limit of {} ranks", most_measured_ranks);
      ++hosts_[std::string(on[1])];
      if (const auto group = std::ranges::find(words, "Group"); words.end() - group > 1 && group[1] != "0")
        lines_.refuse("this run splits its ranks into groups (NCCL_TESTS_SPLIT), which is not modelled");
    }
    if (!has("size") || !has("algbw")) return;
    // Cells on the left may be blank, so the time is counted from the right.
    const auto time = std::ranges::find(words, "time");
    if (time == words.end()) lines_.refuse("'{:.40}' has no column `time`; run the test without -C", line);
    columns_after_time_ = static_cast<std::size_t>(words.end() - time - 1);
    begin_curve();
  }

  void begin_curve() {
    std::optional<Curve> curve = named_.empty() ? usual_ : test_named_in(std::exchange(named_, ""));
    if (!curve) {
      lines_.refuse(
          "nothing names a test that is modelled; put its name, such as all_reduce, in the file's, or as `benchmark` "
          "in "
          "a manifest");
    }
    if (hosts_.empty()) lines_.refuse("the list of ranks and their hosts is missing above; give the whole output");
    curve->ranks = ranks_;
    curve->nodes = static_cast<std::uint32_t>(hosts_.size());
    curve->ranks_per_node = hosts_.begin()->second;
    if (curve->nodes * curve->ranks_per_node != ranks_ ||
        std::ranges::any_of(hosts_, [&](const auto& host) { return host.second != curve->ranks_per_node; }))
      lines_.refuse("the hosts listed above have unequal numbers of ranks");
    curve->on_gpus = curve->is_of_ccl = true;
    curves_.push_back(std::move(*curve));
  }

  void read_row(const std::vector<std::string_view>& words) {
    const std::size_t after = columns_after_time_.value();
    // The two bandwidths follow the time, and always have decimals.
    const auto has_decimals = [&](std::size_t index) { return words[index].find('.') != std::string_view::npos; };
    const bool is_whole = after >= 3 && words.size() >= after + 4 && has_decimals(words.size() - after) &&
                          has_decimals(words.size() - after + 1) && !lines_.is_unfinished();
    const double micros = is_whole ? to_real(words[words.size() - after - 1]).value_or(0) : 0;
    const std::int64_t bytes = to_integer(words[0]).value_or(-1);
    if (micros <= 0 || micros > 1e12 || bytes < 0 || bytes > size_limit.count())
      lines_.refuse("this row is cut short, or has no size and time");
    if (to_integer(words[words.size() - after + 2]).value_or(0) > 0) {
      warn_(fmt::format("{}: this row reports wrong results, and is left out", lines_.place()));
      return;
    }
    add_nccl_tests_point(curves_.back(), Bytes(bytes), micros * 1e-6);
  }

  LineReader lines_;
  const Warn& warn_;
  std::optional<Curve> usual_;
  std::string named_;
  std::map<std::string, std::uint32_t> hosts_;
  std::uint32_t ranks_ = 0;
  std::optional<std::size_t> columns_after_time_;
  std::vector<Curve> curves_;
};

}  // namespace

bool is_of_nccl_tests(const std::string& path) {
  for (LineReader lines(path, LineReader::Comments::keep); lines.next();) {
    if (without_launchers_label(lines.line()).starts_with("# nThread")) return true;
  }
  return false;
}

std::vector<Curve> read_nccl_tests(const std::string& path, const std::string& benchmark, const Warn& warn) {
  return NcclTestsReader(path, benchmark, warn).read();
}

void add_nccl_tests_point(Curve& curve, Bytes buffer, double seconds) {
  const bool is_in_blocks = curve.pattern == Pattern::collective && curve.collective >= Collective::gather;
  curve.names_blocks = is_in_blocks && curve.collective >= Collective::reduce_scatter;
  // Small sizes are rounded down to divide evenly, and may then be equal or 0.
  if (const Bytes bytes = is_in_blocks ? buffer / curve.ranks : buffer; !bytes.zero())
    curve.points.try_emplace(bytes, seconds);
}

}  // namespace fabrisim
