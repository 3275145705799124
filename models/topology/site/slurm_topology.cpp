#include <algorithm>
#include <cmath>
#include <set>

#include "models/topology/host_list.hpp"
#include "models/topology/site/site_fabric.hpp"
#include "models/topology/site/site_file.hpp"
#include "sim/line_reader.hpp"
#include "sim/quantity.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct Entry {
  std::string name;
  std::string place;
  std::vector<std::string> hosts{};
  std::vector<std::string> hosts_below{};
  std::vector<std::string> children{};
  std::vector<SwitchId> parents{};
};

/// A line without its comment, joined with those that backslashes add.
std::string whole_line(LineReader& lines) {
  std::string text;
  do {
    if (!text.empty()) text.pop_back();
    text += trim(lines.line().substr(0, lines.line().find('#')));
  } while (text.ends_with('\\') && lines.next());
  return text;
}

Entry parse_entry(const std::string& text, const LineReader& lines) {
  std::map<std::string, std::string_view> fields;
  for (const std::string_view word : split(text, " \t")) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) lines.refuse("'{:.40}' is not Key=value", word);
    std::string_view value = word.substr(equals + 1);
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
    if (!fields.emplace(lower(word.substr(0, equals)), value).second)
      lines.refuse("{:.40} is given twice", word.substr(0, equals));
  }
  if (fields["switchname"].empty()) lines.refuse("expected SwitchName=; only Slurm's tree topology describes switches");
  if (fields["switches"] == "(null)") fields["switches"] = {};
  if (fields["switches"].empty() && fields["nodes"].empty()) lines.refuse("a switch needs Nodes= or Switches=");
  Entry entry{std::string(fields["switchname"]), lines.place()};
  try {
    // scontrol lists all the nodes below an upper switch as well.
    entry.children = expand_host_list(fields["switches"]);
    (entry.children.empty() ? entry.hosts : entry.hosts_below) = expand_host_list(fields["nodes"]);
  } catch (const InputError& error) {
    lines.refuse("{}", error.what());
  }
  return entry;
}

/// The file has no link counts. A switch gets as many uplinks as it has links below it, divided by its level's taper.
class TreeBuilder {
 public:
  TreeBuilder(std::vector<Entry> entries, std::vector<double> tapers, Settings& settings)
      : entries_(std::move(entries)), tapers_(std::move(tapers)), settings_(settings) {}

  SitePlan build() {
    std::map<std::string, SwitchId> ids;
    for (const Entry& entry : entries_) {
      if (!ids.emplace(entry.name, ids.size()).second)
        throw InputError("{}: switch {} is defined twice", entry.place, entry.name);
      plan_.switches.push_back({entry.name, 0, ids.size()});
    }
    std::vector<std::size_t> children_left;
    std::vector<SwitchId> ready;
    for (SwitchId id = 0; id < entries_.size(); ++id) {
      const Entry& entry = entries_[id];
      for (const std::string& child : entry.children) {
        if (!ids.contains(child)) throw InputError("{}: switch {} is not defined", entry.place, child);
        entries_[ids[child]].parents.push_back(id);
      }
      for (const std::string& host : entry.hosts) add_host(host, id);
      children_left.push_back(entry.children.size());
      if (entry.children.empty()) ready.push_back(id);
    }
    std::vector<std::size_t> level(entries_.size());
    for (std::size_t next = 0; next < ready.size(); ++next) {
      const SwitchId id = ready[next];
      connect_upwards(id, level[id] < tapers_.size() ? tapers_[level[id]] : 1);
      for (const SwitchId parent : entries_[id].parents) {
        level[parent] = std::max(level[parent], level[id] + 1);
        if (--children_left[parent] == 0) ready.push_back(parent);
      }
    }
    for (SwitchId id = 0; id < entries_.size(); ++id) {
      if (children_left[id] > 0)
        throw InputError("{}: switch {} is above a loop of switches", entries_[id].place, entries_[id].name);
    }
    if (!level.empty() && tapers_.size() > std::max<std::size_t>(1, *std::max_element(level.begin(), level.end()))) {
      settings_.warn("topology.taper lists more levels than have uplinks; the last have no effect");
    }
    return std::move(plan_);
  }

 private:
  Wiring::Socket next_socket(SwitchId id) {
    limit_ports(settings_, "topology.path", ++ports_ * 2);
    return {id, plan_.switches[id].ports++};
  }

  void add_host(const std::string& host, SwitchId leaf) {
    for (std::uint32_t nic = 0; nic < nics_; ++nic)
      plan_.adapters.push_back({host, entries_[leaf].name, next_socket(leaf), {}});
  }

  void connect_upwards(SwitchId id, double taper) {
    const std::vector<SwitchId>& parents = entries_[id].parents;
    if (parents.empty()) return;
    const double uplinks = plan_.switches[id].ports / taper;
    const auto each = std::max<std::int64_t>(1, std::llround(uplinks / static_cast<double>(parents.size())));
    for (const SwitchId parent : parents) {
      for (std::int64_t copy = 0; copy < each; ++copy)
        plan_.cables.push_back({next_socket(id), next_socket(parent), {}});
    }
  }

  std::vector<Entry> entries_;
  std::vector<double> tapers_;
  Settings& settings_;
  std::uint32_t nics_ = read_nics_per_node(settings_);
  SitePlan plan_{"a Slurm topology", {}, {}, {}};
  double ports_ = 0;
};

void check_hosts(const std::vector<Entry>& entries, Settings& settings) {
  std::set<std::string_view> hosts;
  for (const Entry& entry : entries) {
    const auto repeated = std::count_if(entry.hosts.begin(), entry.hosts.end(),
                                        [&](const std::string& host) { return !hosts.insert(host).second; });
    if (repeated > 0)
      settings.warn(
          fmt::format("{}: {} listed before, and so given more NICs", entry.place, counted(repeated, "host")));
  }
  for (const Entry& entry : entries) {
    for (const std::string& host : entry.hosts_below) {
      if (!hosts.contains(host))
        throw InputError("{}: {} is on no leaf; a switch has either Nodes= or Switches=", entry.place, host);
    }
  }
}

std::vector<double> read_tapers(const std::string& path, Settings& settings) {
  const Parameter key{"topology.taper", "1", "links below a switch over its uplinks, by level from the leaves"};
  if (!settings.has(key)) {
    settings.warn(fmt::format("{}: Slurm gives no link counts, so a taper of 1:1 is assumed; set {}", path, key.key));
  }
  if (!settings.values().contains("links.bandwidth"))
    settings.warn(fmt::format(
        "{}: Slurm gives no link rates (LinkSpeed has no unit), so the default is assumed; set links.bandwidth", path));
  std::vector<double> tapers;
  for (const std::string& word : settings.texts(key)) {
    const auto sides = split(word, ":");
    const double taper = to_real(sides.empty() ? "" : sides.front()).value_or(0) /
                         (sides.size() == 2 ? to_real(sides[1]).value_or(0) : 1);
    if (sides.size() > 2 || !std::isfinite(taper) || taper < 0.1)
      settings.refuse(key.key, fmt::format("'{}' is not a ratio such as 2 or 3:2", word));
    tapers.push_back(taper);
  }
  return tapers;
}

}  // namespace

std::unique_ptr<Topology> read_slurm_topology(const std::string& path, Settings& settings) {
  std::vector<Entry> entries;
  double names = 0;
  for (LineReader lines(path); lines.next();) {
    const std::string text = whole_line(lines);
    if (entries.empty() && text.find('=') == std::string::npos) continue;  // a prompt above the output
    entries.push_back(parse_entry(text, lines));
    names += static_cast<double>(entries.back().hosts.size() + entries.back().hosts_below.size() +
                                 entries.back().children.size());
    limit_ports(settings, "topology.path", 4 * names);
  }
  check_hosts(entries, settings);
  return std::make_unique<SiteFabric>(TreeBuilder(std::move(entries), read_tapers(path, settings), settings).build());
}

}  // namespace fabrisim
