#include <algorithm>
#include <boost/property_tree/ptree.hpp>
#include <set>

#include "models/topology/fat_tree.hpp"
#include "models/topology/host_list.hpp"
#include "models/topology/site/site_fabric.hpp"
#include "models/topology/site/site_file.hpp"
#include "models/topology/site/xml_file.hpp"
#include "models/topology/torus.hpp"
#include "sim/io/format_names.hpp"
#include "sim/io/text_file.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

using Counts = std::vector<std::int64_t>;

[[noreturn]] void refuse_platform(const std::string& path, std::string_view has) {
  throw InputError("{}: this SimGrid platform has {}; only a platform of one <cluster> is read", path, has);
}

Xml load_platform(const std::string& path) {
  const std::string text = read_text(path);
  if (lower(text).find("<platform") == std::string::npos) {
    refuse_known_format(path, "a machine");
    throw InputError("{}: this is XML, but not a SimGrid platform", path);
  }
  if (std::count(text.begin(), text.end(), '<') > 2000) refuse_platform(path, "more than the limit of 2,000 tags");
  return parse_xml(text, path);
}

void find_clusters(const Xml& element, const std::string& path, Settings& settings, std::vector<const Xml*>& clusters) {
  for (const auto& [tag, child] : element) {
    const std::string name = lower(tag);
    if (name == "cluster") {
      clusters.push_back(&child);
    } else if (name == "platform" || name == "zone" || name == "as") {
      find_clusters(child, path, settings, clusters);
    } else if (name == "config") {
      settings.warn(path + ": <config> sets SimGrid's own models, and is not read");
    } else if (name != "<xmlattr>" && name != "prop" && name != "actor" && name != "process") {
      refuse_platform(path, fmt::format("a <{:.40}>", tag));
    }
  }
}

/// One `<cluster>`. Faults are InputErrors without a place.
class Cluster {
 public:
  Cluster(const Xml& element, std::string path, Settings& settings) : path_(std::move(path)), settings_(settings) {
    if (const auto attributes = element.get_child_optional("<xmlattr>")) {
      for (const auto& [name, value] : *attributes) {
        if (!attributes_.emplace(lower(name), trim(value.data())).second)
          throw InputError("{:.40} is given twice", name);
      }
    }
  }

  std::unique_ptr<Topology> read() {
    const std::string kind = upper(take("topology", "FLAT"));
    read_hosts();
    read_links();
    std::unique_ptr<Topology> topology = kind == "FLAT"        ? flat()
                                         : kind == "TORUS"     ? torus()
                                         : kind == "FAT_TREE"  ? fat_tree()
                                         : kind == "DRAGONFLY" ? dragonfly()
                                                               : nullptr;
    if (!topology) throw InputError("the topology '{:.40}' is not FLAT, TORUS, FAT_TREE or DRAGONFLY", kind);
    if (!topology->has_host_names()) topology->name_hosts(std::move(hosts_));
    give("links.bandwidth", fmt::format("{} B/s", bandwidth_.bytes_per_s));
    for (const char* const name : {"id", "router_id"}) attributes_.erase(name);
    std::vector<std::string> unread;
    unread.reserve(attributes_.size());
    for (const auto& [name, value] : attributes_) unread.push_back(name);
    if (!unread.empty()) settings_.warn(fmt::format("{}: these attributes are not read: {}", path_, join(unread)));
    return topology;
  }

 private:
  std::string take(const std::string& name, std::optional<std::string> fallback = std::nullopt) {
    const auto attribute = attributes_.extract(name);
    if (attribute && !attribute.mapped().empty()) return attribute.mapped();
    if (!fallback) throw InputError("it has no {}", name);
    return *fallback;
  }

  /// SimGrid writes `125MBps`, `10Gbps`, `50us` and `1Gf`, and takes a bare number as bytes, seconds or operations.
  template <class Parse>
  auto quantity(const std::string& name, std::string text, Parse parse, std::string_view unit) {
    if (to_real(text)) {
      text += unit;
    } else if (unit == "B/s" && text.ends_with("ps")) {
      text.replace(text.size() - 2, 2, text.ends_with("bps") ? "it/s" : "/s");
    } else if (unit == "/s" && text.ends_with('f')) {
      text.replace(text.size() - 1, 1, unit);
    }
    return at_place(name, [&] { return parse(text); });
  }
  Bandwidth bandwidth(const std::string& name, const std::optional<std::string>& fallback = "0") {
    return quantity(name, take(name, fallback), parse_bandwidth, "B/s");
  }

  /// The platform's value gives way to a key that is set with it, but not to a base's.
  void give(const std::string& key, const std::string& value) {
    if (settings_.set_with(key, "topology.path")) return;
    const auto file = settings_.values().find("topology.path");
    const Source source = file == settings_.values().end() ? Source::file : std::min(file->second.source, Source::file);
    settings_.overlay({{key, {{value}, false, source, path_, "", "the SimGrid platform"}}});
  }

  void read_hosts() {
    const std::string prefix = take("prefix", "");
    const std::string suffix = take("suffix", "");
    const std::string radical = take("radical");
    for (const std::string& number : at_place("radical", [&] { return expand_host_list("[" + radical + "]"); }))
      hosts_.push_back(fmt::format("{:.255}{}{:.255}", prefix, to_integer(number).value_or(0), suffix));
    if (std::set(hosts_.begin(), hosts_.end()).size() < hosts_.size()) throw InputError("radical has a number twice");
    give("node.cores", take("core", "1"));
    // Version 3 called it power. A list has a speed for each power state, and a host starts in the first.
    const std::string speeds = take(attributes_.contains("power") ? "power" : "speed");
    give("node.flops",
         fmt::format("{} /s", quantity("speed", speeds.substr(0, speeds.find(',')), parse_rate, "/s").per_s));
  }

  void read_links() {
    bandwidth_ = bandwidth("bw", std::nullopt);
    const Time latency = quantity("lat", take("lat"), parse_time, "s");
    give("links.latency", fmt::format("{} ps", std::max(latency, nanoseconds(1)).count()));
    // SimGrid's switches take no time, and a backbone is crossed once.
    give("switch.latency", fmt::format("{} ps", quantity("bb_lat", take("bb_lat", "0"), parse_time, "s").count()));
    if (const std::string policy = upper(take("sharing_policy", "SPLITDUPLEX")); !policy.ends_with("DUPLEX")) {
      settings_.warn(
          fmt::format("{}: sharing_policy {} is not modelled; flows share each direction of a link", path_, policy));
    }
    if (const Bandwidth limiter = bandwidth("limiter_link"); limiter.bytes_per_s > 0) {
      bandwidth_ = std::min(bandwidth_, limiter);
      settings_.warn(path_ + ": limiter_link caps each link, but not the sum of a host's or a router's traffic");
    }
  }

  void fill(double nodes) {
    if (nodes > static_cast<double>(hosts_.size()))
      throw InputError("topo_parameters give {} hosts, but radical has {}", nodes, hosts_.size());
    if (nodes < static_cast<double>(hosts_.size()))
      settings_.warn(fmt::format("{}: topo_parameters have room for only the first {} hosts of radical", path_, nodes));
    hosts_.resize(static_cast<std::size_t>(nodes));
  }

  /// Lists between semicolons, of counts between commas.
  std::vector<Counts> parameters(std::size_t lists) {
    const std::string text = take("topo_parameters");
    std::vector<Counts> all;
    for (const std::string_view list : split(text, ";")) {
      all.emplace_back();
      for (const std::string_view word : split(list, ",")) {
        all.back().push_back(to_integer(word).value_or(0));
        if (all.back().back() < 1 || all.back().back() > 32767)
          throw InputError("topo_parameters: '{:.40}' is not a count from 1 to the limit of 32,767", word);
      }
    }
    if (all.size() != lists || std::count(all.begin(), all.end(), Counts()) > 0)
      throw InputError("topo_parameters needs {}, between semicolons",
                       counted(static_cast<std::int64_t>(lists), "list"));
    return all;
  }

  /// As a machine file with these keys would be, and within the same limits.
  static std::unique_ptr<Topology> built(std::unique_ptr<Topology> (*read)(Settings&),
                                         const std::map<std::string, Counts>& keys) {
    Settings own("topo_parameters");
    for (const auto& [key, counts] : keys) {
      Setting setting{{}, key != "node.nics" && key != "topology.rails", Source::file, "topo_parameters", ""};
      for (const std::int64_t count : counts) setting.words.push_back(std::to_string(count));
      own.overlay({{key, setting}});
    }
    return read(own);
  }

  std::unique_ptr<Topology> flat() {
    const auto nodes = static_cast<std::uint32_t>(hosts_.size());
    const bool is_shared = upper(take("bb_sharing_policy", "SHARED")) == "SHARED";
    if (const Bandwidth backbone = bandwidth("bb_bw"); backbone.bytes_per_s > 0) {
      bandwidth_ = std::min(bandwidth_, backbone);
      if (is_shared && backbone.bytes_per_s < nodes * bandwidth_.bytes_per_s) {
        settings_.warn(
            fmt::format("{}: the backbone becomes a switch that never blocks, so traffic of more than its {} in all is "
                        "faster than in SimGrid",
                        path_, show(backbone)));
      }
    }
    return std::make_unique<FatTree>(FatTree::Shape{{nodes}, {}, {}}, 1, nodes);
  }

  std::unique_ptr<Topology> torus() {
    Counts lengths = parameters(1).front();
    // SimGrid counts the first dimension fastest.
    std::reverse(lengths.begin(), lengths.end());
    std::unique_ptr<Topology> topology = built(Torus::read, {{"topology.dims", lengths}});
    fill(topology->wiring().nodes());
    // There a host is its own router, so the link between the two must cost nothing.
    if (!settings_.set_with("links.bandwidth", "topology.path"))
      give("links.host.bandwidth",
           fmt::format("{} B/s", 2 * static_cast<double>(lengths.size()) * bandwidth_.bytes_per_s));
    give("links.host.latency", "1 ns");
    return topology;
  }

  /// `LEVELS;CHILDREN;PARENTS;PARALLEL`, where the hosts count as the lowest level.
  std::unique_ptr<Topology> fat_tree() {
    const std::vector<Counts> lists = parameters(4);
    const auto levels = static_cast<std::size_t>(lists[0][0]);
    if (std::any_of(lists.begin() + 1, lists.end(), [&](const Counts& list) { return list.size() != levels; }))
      throw InputError("topo_parameters needs a count for each of the {} levels in each list", levels);
    Counts down = lists[1];
    const Counts& parents = lists[2];
    const Counts& parallel = lists[3];
    Counts up;
    for (std::size_t level = 1; level < levels; ++level) up.push_back(parents[level] * parallel[level]);
    down[0] *= parallel[0];
    std::unique_ptr<Topology> topology =
        built(FatTree::read, {{"topology.down", down},
                              {"topology.up", up},
                              {"topology.parallel", {parallel.begin() + 1, parallel.end()}},
                              {"topology.rails", {parents[0]}},
                              {"node.nics", {parents[0] * parallel[0]}}});
    fill(topology->wiring().nodes());
    return topology;
  }

  /// `GROUPS,LINKS;CHASSIS,LINKS;ROUTERS,LINKS;NODES`, as on a Cray XC. A router is joined to the others of its chassis
  /// and to those at its place in the other chassis. Router j of each group has the links to group j.
  std::unique_ptr<Topology> dragonfly() {
    const std::vector<Counts> lists = parameters(4);
    if (lists[0].size() != 2 || lists[1].size() != 2 || lists[2].size() != 2 || lists[3].size() != 1)
      throw InputError("topo_parameters is not GROUPS,LINKS;CHASSIS,LINKS;ROUTERS,LINKS;NODES");
    const std::int64_t groups = lists[0][0];
    const std::int64_t routers = lists[2][0];
    const std::int64_t in_group = lists[1][0] * routers;
    const std::int64_t nodes = lists[3][0];
    if (groups > in_group) throw InputError("topo_parameters: a group needs a router for each group");
    fill(static_cast<double>(groups * in_group * nodes));
    SitePlan plan{"a SimGrid dragonfly", {}, {}, {}};
    double ports = 0;
    const auto socket = [&](std::int64_t id) {
      limit_ports(settings_, "topology.path", 2 * ++ports);
      return Wiring::Socket{static_cast<SwitchId>(id), plan.switches[static_cast<std::size_t>(id)].ports++};
    };
    const auto connect = [&](std::int64_t a, std::int64_t b, std::int64_t cables) {
      for (; cables > 0; --cables) plan.cables.push_back({socket(a), socket(b), {}});
    };
    for (std::int64_t id = 0; id < groups * in_group; ++id) {
      const std::int64_t group = id / in_group;
      const std::int64_t member = id % in_group;
      plan.switches.push_back({fmt::format("g{}.c{}.r{}", group, member / routers, id % routers)});
      for (std::int64_t node = id * nodes; node < (id + 1) * nodes; ++node)
        plan.adapters.push_back({hosts_[static_cast<std::size_t>(node)], "", socket(id), {}});
      for (std::int64_t other = id - id % routers; other < id; ++other) connect(other, id, lists[2][1]);
      for (std::int64_t other = id - routers; other >= id - member; other -= routers) connect(other, id, lists[1][1]);
      if (member < group) connect(member * in_group + group, id, lists[0][1]);
    }
    return std::make_unique<SiteFabric>(std::move(plan));
  }

  std::string path_;
  Settings& settings_;
  /// Those that have not been read yet.
  std::map<std::string, std::string> attributes_;
  std::vector<std::string> hosts_;
  Bandwidth bandwidth_;
};

}  // namespace

std::unique_ptr<Topology> read_simgrid_platform(const std::string& path, Settings& settings) {
  const Xml document = load_platform(path);
  std::vector<const Xml*> clusters;
  find_clusters(document, path, settings, clusters);
  if (clusters.size() != 1) refuse_platform(path, counted(std::ssize(clusters), "cluster"));
  return at_place(path + ": <cluster>", [&] { return Cluster(*clusters.front(), path, settings).read(); });
}

}  // namespace fabrisim
