#include <algorithm>
#include <filesystem>
#include <map>

#include "models/placement/rank_files.hpp"
#include "models/placement/slot_lists.hpp"
#include "models/topology/host_list.hpp"
#include "models/topology/torus.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/io/line_reader.hpp"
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

/// Slurm's list of each rank's host, MPICH's `host:2`, or Open MPI's `host slots=2`, `rank 3=host slot=0` and
/// `rank 3=+n1 slot=0`.
class HostFileReader {
 public:
  HostFileReader(const Topology& topology, const NodeSpec& spec, const std::string& path, JobSize size)
      : topology_(topology), spec_(spec), size_(size), lines_(path), hosts_(size.ranks) {
    for (NodeId node = 0; node < topology.wiring().nodes(); ++node)
      by_name_.emplace(lower(topology.node_name(node)), node);
  }

  RankMap read(const Allocation& allocation) {
    while (next_ < size_.ranks && lines_.next()) read_line(without_comment(lines_));
    const auto missing =
        std::find_if(hosts_.begin(), hosts_.end(), [](const Host& host) { return host.place.empty(); });
    if (missing != hosts_.end())
      lines_.refuse("rank {} is missing: the file ends, but the job has {} ranks", missing - hosts_.begin(),
                    size_.ranks);
    const std::vector<NodeId> allocated = relative_nodes_ == 0 ? std::vector<NodeId>() : allocation(relative_nodes_);
    std::vector<NodeId> node_of;
    std::map<NodeId, std::uint32_t> held;
    for (const Host& host : hosts_) {
      const NodeId node = node_of.emplace_back(host.is_relative ? allocated[host.number] : host.number);
      if (++held[node] > size_.ranks_per_node)
        throw InputError("{}: {} has more than {} ranks; see --ppn", host.place, topology_.node_name(node),
                         size_.ranks_per_node);
    }
    return {node_of, places_on(node_of)};
  }

 private:
  struct Host {
    std::uint32_t number = 0;
    bool is_relative = false;
    std::string place;
    std::optional<CoreSpan> cores{};
  };

  [[nodiscard]] LocalPlaces places_on(const std::vector<NodeId>& node_of) const {
    if (std::ranges::none_of(hosts_, [](const Host& host) { return host.cores.has_value(); })) return {};
    std::vector<CoreSpan> spans;
    spans.reserve(hosts_.size());
    for (const Host& host : hosts_) {
      if (!host.cores) throw InputError("{}: give a slot for every rank, or for none", host.place);
      spans.push_back(*host.cores);
    }
    return places_within(spans, node_of);
  }

  void read_line(std::string_view line) {
    const auto words = split(line, " \t=");
    if (words.size() >= 3 && lower(words[0]) == "rank") {
      const RankId rank = number_below(lines_, words[1], size_.ranks, "the job's ranks");
      place(rank, words[2]);
      if (words.size() >= 5 && lower(words[3]).starts_with("slot"))
        hosts_[rank].cores = at_place(lines_.place(), [&] { return read_slot_list(words[4], spec_); });
    } else if (words.size() >= 3 && words[1] == "slots" && (words.size() == 3 || words[3].starts_with("max"))) {
      place_next(words[0], words[2]);
    } else if (words.size() > 1 && line.find('=') != std::string_view::npos) {
      lines_.refuse(
          "expected hosts between commas, HOST*COUNT, HOST:COUNT, `HOST slots=COUNT` or `rank N=HOST slot=S`");
    } else {
      for (const std::string& item : hosts_in(line)) {
        const std::size_t mark = item.find_first_of("*:");
        place_next(item.substr(0, mark), mark == std::string::npos ? "1" : item.substr(mark + 1));
      }
    }
  }

  [[nodiscard]] std::vector<std::string> hosts_in(std::string_view line) const {
    for (const std::string_view item : split(line, ",")) {
      if (split(item, " \t").size() > 1) lines_.refuse("expected hosts between commas, but found '{:.40}'", trim(item));
    }
    try {
      return expand_host_list(line);
    } catch (const InputError& fault) {
      lines_.refuse("{}", fault.what());
    }
  }

  void place_next(std::string_view name, std::string_view written_count) {
    std::uint32_t count = number_below(lines_, written_count, 1U << 24U, "a count");
    // Slurm takes a count of 0 as part of the name.
    if (count == 0) lines_.refuse("'{:.40}' has no ranks", name);
    for (; count > 0 && next_ < size_.ranks; --count) place(next_, name);
  }

  void place(RankId rank, std::string_view written) {
    ++next_;
    Host& host = hosts_[rank];
    if (!host.place.empty()) lines_.refuse("a duplicate: rank {} is listed twice", rank);
    const std::string name = lower(written);
    if (name.starts_with("+n")) {
      host = {number_below(lines_, written.substr(2), topology_.wiring().nodes(), "the machine's nodes"), true,
              lines_.place()};
      relative_nodes_ = std::max(relative_nodes_, host.number + 1);
      return;
    }
    if (!by_name_.contains(name)) lines_.refuse("the machine has no host '{:.40}'", written);
    host = {by_name_.at(name), false, lines_.place()};
  }

  const Topology& topology_;
  const NodeSpec& spec_;
  JobSize size_;
  LineReader lines_;
  std::map<std::string, NodeId> by_name_;
  std::vector<Host> hosts_;  // by rank
  RankId next_ = 0;
  std::uint32_t relative_nodes_ = 0;
};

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

RankMap read_map_file(const Topology& topology, const NodeSpec& spec, const std::string& path, JobSize size,
                      const Allocation& allocation) {
  if (LineReader first(path); first.next() && names_hosts(first))
    return HostFileReader(topology, spec, path, size).read(allocation);
  const auto& dimensions = dynamic_cast<const Torus&>(topology).dimensions();
  const std::string shape = "that dimension of the " + topology.shape();
  std::vector<NodeId> node_of;
  std::vector<std::uint32_t> places;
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
    places.push_back(core);
  }
  if (node_of.size() < size.ranks)
    lines.refuse("rank {} is missing: the file ends, but the job has {} ranks", node_of.size(), size.ranks);
  return {node_of, {places}};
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
