#include <algorithm>
#include <set>

#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"
#include "tools/studies/rules/rules.hpp"

namespace fabrisim {
namespace {

using Words = std::vector<std::string_view>;

std::string_view after(const LineReader& lines, const Words& words, std::string_view label) {
  const auto found = std::find(words.begin(), words.end(), lower(label));
  if (words.end() - found < 2) lines.refuse("a result has no '{}'; is the line cut short?", label);
  return found[1];
}

double number_after(const LineReader& lines, const Words& words, std::string_view label) {
  const std::string_view word = after(lines, words, label);
  const double number = to_real(word).value_or(-1);
  if (number < 0 || number > 1e12) lines.refuse("'{}' after '{}' is not a number from 0 on", word, label);
  return number;
}

/// As it was written, given its `name` within the `lowered` line.
std::string communicator_in(std::string_view line, const std::string& lowered, std::string_view name) {
  return name == "mpi_comm_world"
             ? upper(name)
             : std::string(line.substr(static_cast<std::size_t>(name.data() - lowered.data()), name.size()));
}

}  // namespace

Timings read_mpibench(const std::string& path, const std::function<void(const std::string&)>& warn) {
  bool has_ended = false;
  Timings timings;
  std::map<std::tuple<Circumstance, std::string, Bytes>, std::pair<double, double>> sums;
  std::set<std::string> hosts;
  for (LineReader lines(path); lines.next();) {
    const std::string line = lower(lines.line());
    const Words words = split(line, " \t");
    if (words.empty() || words[0].starts_with('#')) continue;
    if (const auto name = std::find(words.begin() + 1, words.end(), "mpibench"); name != words.end()) {
      has_ended = name[-1] == "end";
      if (name[-1] == "start") hosts.clear();
    }
    if (words.size() >= 3 && words[words.size() - 2] == ":" && to_integer(words[words.size() - 3]))
      hosts.emplace(words.back());
    // A launcher may put the rank in front of each line.
    const auto label = std::find(words.begin() + 1, words.end(), "bytes:");
    if (label == words.end()) continue;
    const bool names_communicator = std::count(words.begin(), words.end(), "comm:") > 0;
    const Circumstance circumstance{
        std::ssize(hosts), names_communicator ? static_cast<std::int64_t>(number_after(lines, words, "Ranks:")) : 0,
        names_communicator ? communicator_in(lines.line(), line, after(lines, words, "Comm:")) : "MPI_COMM_WORLD"};
    const std::string operation = upper(label[-1].substr(0, 1)).append(label[-1].substr(1));
    const Bytes bytes(static_cast<std::int64_t>(number_after(lines, words, "Bytes:")));
    if (bytes > size_limit || circumstance.ranks > 1 << 22)
      lines.refuse("a result is past the limit of 256 GiB or 4,194,304 ranks");
    static_cast<void>(after(lines, words, "Max:"));
    auto& [total_us, count] = sums[{circumstance, operation, bytes}];
    total_us += number_after(lines, words, "Avg:");
    timings[circumstance][operation][bytes] = from_seconds(total_us / ++count * 1e-6);
  }
  if (timings.empty())
    throw InputError("{}: there is no result of mpiBench, as in 'Bcast Bytes: 8 Iters: 1000 Avg: 1.5 ...'", path);
  if (!has_ended) warn(path + ": there is no END line, so the run may be cut short");
  if (std::any_of(sums.begin(), sums.end(), [](const auto& sum) { return sum.second.second > 1; }))
    warn(path + ": repeated measurements are averaged");
  return timings;
}

}  // namespace fabrisim
