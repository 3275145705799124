#include "tools/calibration/run_heading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text.hpp"

namespace fabrisim {

void RunHeading::read(std::string_view line) {
  const std::vector<std::string_view> words = split(line, " #=");
  const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  if (words.empty()) return;
  if (const std::size_t at = line.find("mpi benchmark"); has("mpi benchmark") && line.find("intel") < at) {
    // As in "Intel(R) MPI Benchmarks 2019 Update 1, MPI-1 part", or "MPI Benchmark Suite V3.2.3".
    *this = {};
    is_built_for_gpu_ = has("(gpu)");
    const auto numbers = split(line.substr(at, line.find(',', at) - at), " .abcdefghijklmnopqrstuvwxyz");
    if (!numbers.empty())
      version_ = {to_integer(numbers[0]).value_or(0), numbers.size() > 1 ? to_integer(numbers[1]).value_or(0) : 0};
  } else if (words[0] == "fabrisim-probe" || has("entering mpi_finalize")) {
    *this = {};
  } else if (words.size() == 4 && words[0] == "rank" && words[2] == "on" && to_integer(words[1])) {
    if (words[1] == "0") hosts_.clear();
    if (to_integer(words[1]) == std::ssize(hosts_)) hosts_.emplace_back(words[3]);
  } else if (has("calling sequence") || words[0].substr(words[0].find_last_of("/\\") + 1).starts_with("imb-")) {
    command_.assign(words.begin(), words.end());
    hosts_.clear();
    has_tables_ = false;
  } else if (!has_tables_) {
    command_.insert(command_.end(), words.begin(), words.end());
  }
}

std::string RunHeading::option(std::string_view name) const {
  const auto found = std::find(command_.begin(), command_.end(), name);
  return command_.end() - found > 1 ? found[1] : "";
}

bool RunHeading::is_at_least(std::int64_t year, std::int64_t update) const {
  return !version_ || *version_ >= std::pair(year, update);
}

bool RunHeading::is_on_gpu() const {
  // `host` is the host's memory, pinned by the GPU's runtime.
  if (const std::string memory = option("-mem_alloc_type"); !memory.empty()) return memory != "cpu" && memory != "host";
  return is_built_for_gpu_ || std::any_of(command_.begin(), command_.end(), [](const std::string& word) {
           return word.ends_with("imb-mpi1-gpu") || word.ends_with("imb-mpi1-gpu.exe");
         });
}

void RunHeading::apply_to(Curve& curve, const std::string& place, const Warn& warn) {
  has_tables_ = true;
  const auto assume = [&](std::string_view what) {
    if (!version_) warn(fmt::format("{}: the line with IMB's version is missing, so {}", place, what));
  };
  if (curve.is_stream()) {
    const std::optional<std::int64_t> window = to_integer(option("-window_size"));
    if (!window) assume("the window is taken as 256 messages, as it is from 2021.2 on");
    curve.window = static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(window.value_or(is_at_least(2021, 2) ? 256 : 64), 1, std::int64_t{1} << 30));
    curve.answer = Bytes(1);
  }
  if (curve.pattern != Pattern::collective) return;
  if (curve.collective == Collective::reduce_scatter)
    assume("sizes are taken as one rank's block, as they are from 2019 Update 1 on");
  curve.names_blocks = curve.collective == Collective::reduce_scatter_block ||
                       (curve.collective == Collective::reduce_scatter && is_at_least(2019, 1));
}

}  // namespace fabrisim
