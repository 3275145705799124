#include "models/machine/hwloc_file.hpp"

#include <fmt/format.h>

#include <boost/property_tree/ptree.hpp>
#include <set>

#include "models/topology/site/xml_file.hpp"
#include "sim/io/text_file.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Gathers the objects of hwloc's formats 1 to 3.
class HwlocTree {
 public:
  /// The objects above a thing, from the root down.
  using Place = std::vector<const Xml*>;

  explicit HwlocTree(const Xml& root) { visit(root); }

  std::vector<Place> cores;
  std::uint32_t sockets = 0;
  std::uint32_t last_caches = 0;
  double last_cache_bytes = 0;
  /// Memory that has no cores of its own, such as a GPU's, is no domain.
  std::set<std::string> domains;
  std::vector<Place> nics;
  std::vector<Place> gpus;

 private:
  static std::string attribute(const Xml& object, const std::string& name) {
    return object.get("<xmlattr>." + name, "");
  }

  static bool is_nic(const Xml& device) {
    return std::any_of(device.begin(), device.end(), [](const auto& child) {
      const std::string name = attribute(child.second, "name");
      return attribute(child.second, "type") == "OSDev" &&
             std::ranges::any_of(
                 std::array{"mlx", "hfi", "hsn", "cxi", "qib", "ibp", "roce", "bnxt_re", "irdma", "efa"},
                 [&](const char* driver) { return name.starts_with(driver); });
    });
  }

  /// By its PCI class: a 3D controller, another display controller, or an accelerator. A VGA adapter is the console's.
  static bool is_gpu(const Xml& device) {
    const std::string kind = attribute(device, "pci_type").substr(0, 4);
    return kind == "0302" || kind == "0380" || kind == "1200";
  }

  void count(const Xml& object) {
    const std::string type = attribute(object, "type");
    if (type == "Core") cores.push_back(above_);
    if (type == "Package" || type == "Socket") ++sockets;
    if (type == "L3Cache" || (type == "Cache" && attribute(object, "depth") == "3")) {
      ++last_caches;
      last_cache_bytes += to_real(attribute(object, "cache_size")).value_or(0);
    }
    if (const std::string cpus = attribute(object, "cpuset");
        type == "NUMANode" && cpus.find_first_not_of("0x,") != std::string::npos)
      domains.insert(cpus);
    if (type == "PCIDev" && is_nic(object)) nics.push_back(above_);
    if (type == "PCIDev" && is_gpu(object)) gpus.push_back(above_);
  }

  void visit(const Xml& object) {
    count(object);
    above_.push_back(&object);
    for (const auto& [name, child] : object) {
      if (name == "object") visit(child);
    }
    above_.pop_back();
  }

  Place above_;
};

/// The nearest NIC has most objects above it in common, such as a socket or a PCIe switch. Places that are equally near
/// to several NICs take them in turn.
std::vector<std::string> nearest_nics(const std::vector<HwlocTree::Place>& places,
                                      const std::vector<HwlocTree::Place>& nics) {
  std::vector<std::string> nearest;
  std::vector<std::uint32_t> taken(nics.size());
  for (const auto& place : places) {
    const auto cost = [&](std::size_t nic) {
      return std::pair(place.end() - std::ranges::mismatch(place, nics[nic]).in1, taken[nic]);
    };
    std::size_t best = 0;
    for (std::size_t nic = 1; nic < nics.size(); ++nic) best = cost(nic) < cost(best) ? nic : best;
    ++taken[best];
    nearest.push_back(std::to_string(best));
  }
  return nearest;
}

}  // namespace

void apply_hwloc_file(Settings& settings, std::uint32_t nics) {
  const Parameter key{"node.hwloc", "", "an output of `lstopo --of xml`, for the node's cores, caches and devices"};
  if (!settings.has(key)) return;
  const std::string path = settings.path(key);
  const Xml document = settings.about(key.key, [&] { return parse_xml(read_text(path, mebibytes(4)), path); });
  const auto root = document.get_child_optional("topology");
  if (!root) settings.refuse(key.key, fmt::format("{} is XML, but not hwloc's; write it with `lstopo --of xml`", path));
  const HwlocTree tree(*root);
  if (tree.cores.empty()) settings.refuse(key.key, fmt::format("{} has no cores", path));

  const Setting file = settings.values().at(key.key);
  const auto set = [&](const std::string& name, std::vector<std::string> words, bool is_list = false) {
    if (settings.values().contains(name) && settings.set_with(name, key.key)) return;
    settings.overlay({{name, {std::move(words), is_list, file.source, path, "", "hwloc's description of a node"}}});
  };
  const auto domains = std::max<std::uint32_t>(1, static_cast<std::uint32_t>(tree.domains.size()));
  set("node.cores", {std::to_string(tree.cores.size())});
  set("node.sockets", {std::to_string(std::max(tree.sockets, 1U))});
  set("node.numa_domains", {std::to_string(domains)});
  // A cache that a whole domain shares sets no cores apart.
  set("node.cache_groups", {std::to_string(tree.last_caches > domains ? tree.last_caches : 0)});
  if (tree.last_caches > 0)
    set("node.cache", {fmt::format("{:.0f}", tree.last_cache_bytes / static_cast<double>(tree.cores.size()))});
  if (!tree.gpus.empty()) set("gpu.count", {std::to_string(tree.gpus.size())});
  if (tree.nics.size() != nics) {
    if (!tree.nics.empty())
      settings.warn(fmt::format("{}: it has {}, but the topology gives a node {}, so their places are not used", path,
                                counted(std::ssize(tree.nics), "NIC"), nics));
    return;
  }
  std::vector<HwlocTree::Place> of_domains(domains);
  for (std::uint32_t domain = 0; domain < domains; ++domain)
    of_domains[domain] = tree.cores[domain * tree.cores.size() / domains];
  // A domain with several NICs uses them all only without a table.
  if (nics <= domains) set("node.nic_of_domain", nearest_nics(of_domains, tree.nics), true);
  if (!tree.gpus.empty()) set("gpu.nic_of_gpu", nearest_nics(tree.gpus, tree.nics), true);
}

}  // namespace fabrisim
