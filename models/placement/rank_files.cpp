#include <algorithm>
#include <filesystem>
#include <map>

#include "models/placement/rank_files.hpp"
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

bool names_hosts(const LineReader& lines) {
  return std::isalpha(static_cast<unsigned char>(lines.line().front())) != 0;
}

/// Each line is the next rank's host, or as in `rank 3=host slot=0`.
std::vector<NodeId> read_host_file(const Topology& topology, const std::string& path, JobSize size) {
  std::map<std::string, NodeId> by_name;
  for (NodeId node = 0; node < topology.wiring().nodes(); ++node)
    by_name.emplace(lower(topology.node_name(node)), node);
  constexpr NodeId nowhere = ~NodeId{0};
  std::vector<NodeId> node_of(size.ranks, nowhere);
  std::map<NodeId, std::uint32_t> held;
  LineReader lines(path);
  for (RankId next = 0; next < size.ranks && lines.next(); ++next) {
    const auto words = split(without_comment(lines), " \t=");
    const bool is_numbered = words.size() >= 3 && lower(words[0]) == "rank";
    if (!is_numbered && words.size() != 1) lines.refuse("expected a host's name, or `rank N=HOST slot=S`");
    const RankId rank = is_numbered ? number_below(lines, words[1], size.ranks, "the job's ranks") : next;
    const auto host = by_name.find(lower(words[is_numbered ? 2 : 0]));
    if (host == by_name.end()) lines.refuse("the machine has no host '{:.40}'", words[is_numbered ? 2 : 0]);
    if (std::exchange(node_of[rank], host->second) != nowhere)
      lines.refuse("a duplicate: rank {} is listed twice", rank);
    if (++held[host->second] > size.ranks_per_node)
      lines.refuse("{} has more than {} ranks; see --ppn", host->first, size.ranks_per_node);
  }
  if (const auto missing = std::find(node_of.begin(), node_of.end(), nowhere); missing != node_of.end())
    lines.refuse("rank {} is missing: the file ends, but the job has {} ranks", missing - node_of.begin(), size.ranks);
  return node_of;
}

}  // namespace

bool is_map_file(const Topology& topology, const std::string& text) {
  if (!std::filesystem::is_regular_file(text)) return false;
  LineReader lines(text);
  if (!lines.next()) return false;
  if (names_hosts(lines)) return true;
  const std::string_view line = without_comment(lines);
  return dynamic_cast<const Torus*>(&topology) != nullptr && line.find_first_of(",-") == std::string_view::npos &&
         split(line, " \t").size() > 1;
}

std::vector<NodeId> read_map_file(const Topology& topology, const std::string& path, JobSize size) {
  if (LineReader first(path); first.next() && names_hosts(first)) return read_host_file(topology, path, size);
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
