#include <algorithm>
#include <filesystem>

#include "models/placement/rank_order.hpp"
#include "models/topology/torus.hpp"
#include "sim/hash_map.hpp"
#include "sim/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::string_view without_comment(const LineReader& lines) { return lines.line().substr(0, lines.line().find('#')); }

std::uint32_t number_below(const LineReader& lines, std::string_view word, std::uint32_t limit, std::string_view what) {
  const auto number = to_integer(trim(word));
  if (!number) lines.refuse("'{:.40}' is not a whole number", word);
  if (*number < 0 || *number >= limit) lines.refuse("{} is not from 0 to {}, the range of {}", word, limit - 1, what);
  return static_cast<std::uint32_t>(*number);
}

}  // namespace

bool is_map_file(const Topology& topology, const std::string& text) {
  if (dynamic_cast<const Torus*>(&topology) == nullptr || !std::filesystem::is_regular_file(text)) return false;
  LineReader lines(text);
  if (!lines.next()) return false;
  const std::string_view line = without_comment(lines);
  return line.find_first_of(",-") == std::string_view::npos && split(line, " \t").size() > 1;
}

std::vector<NodeId> read_map_file(const Topology& topology, const std::string& path, JobSize size) {
  const auto& dimensions = dynamic_cast<const Torus&>(topology).dimensions();
  const std::string shape = "that dimension of the " + topology.shape();
  std::vector<NodeId> node_of;
  HashMap<RankId> taken;
  LineReader lines(path);
  // As with runjob, lines beyond the job's ranks are not used.
  while (node_of.size() < size.ranks && lines.next()) {
    const auto words = split(without_comment(lines), " \t");
    if (words.size() != dimensions.size() + 1) lines.refuse("expected {} coordinates and a core", dimensions.size());
    NodeId node = 0;
    for (std::size_t d = 0; d < dimensions.size(); ++d) {
      node = node * dimensions[d].length + number_below(lines, words[d], dimensions[d].length, shape);
    }
    if (node >= topology.wiring().nodes()) lines.refuse("there is no node at these coordinates");
    const std::uint32_t core = number_below(lines, words.back(), size.ranks_per_node, "a node's ranks (see --ppn)");
    const auto [earlier, fresh] = taken.try_emplace(pack(node, core), static_cast<RankId>(node_of.size()));
    if (!fresh) lines.refuse("a duplicate: rank {} has the place of rank {}", node_of.size(), earlier->second);
    node_of.push_back(node);
  }
  if (node_of.size() < size.ranks)
    lines.refuse("rank {} is missing: the file ends, but the job has {} ranks", node_of.size(), size.ranks);
  return node_of;
}

std::vector<RankId> read_rank_order(const std::string& path, std::uint32_t ranks) {
  std::vector<RankId> order;
  std::vector<bool> listed(ranks);
  LineReader lines(path);
  while (lines.next()) {
    for (const std::string_view item : split(without_comment(lines), ",")) {
      const std::size_t dash = item.find('-', 1);
      const RankId first = number_below(lines, item.substr(0, dash), ranks, "the job's ranks");
      const RankId last =
          dash == std::string_view::npos ? first : number_below(lines, item.substr(dash + 1), ranks, "the job's ranks");
      for (std::uint32_t step = 0; step <= std::max(first, last) - std::min(first, last); ++step) {
        const RankId rank = first <= last ? first + step : first - step;
        if (listed[rank]) lines.refuse("a duplicate: rank {} is listed twice", rank);
        listed[rank] = true;
        order.push_back(rank);
      }
    }
  }
  if (order.size() < ranks) {
    lines.refuse("rank {} is missing: the file lists {} of {} ranks",
                 std::find(listed.begin(), listed.end(), false) - listed.begin(), order.size(), ranks);
  }
  return order;
}

}  // namespace fabrisim
