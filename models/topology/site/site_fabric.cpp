#include "models/topology/site/site_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/topology/distances.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Descriptions repeat, but reports and --fail-links need one switch to a name.
void make_names_distinct(std::vector<SitePlan::Switch>& switches) {
  std::map<std::string, int> uses;
  for (const SitePlan::Switch& one : switches) ++uses[one.name];
  for (SitePlan::Switch& one : switches) {
    if (uses[one.name] > 1 || one.name.empty()) one.name = fmt::format("S-{:016x}", one.guid);
  }
}

}  // namespace

SiteFabric::SiteFabric(SitePlan plan) : plan_(std::move(plan)) {
  make_names_distinct(plan_.switches);
  std::stable_sort(plan_.adapters.begin(), plan_.adapters.end(), [](const auto& a, const auto& b) {
    return a.host != b.host ? natural_less(a.host, b.host) : natural_less(a.label, b.label);
  });
  add_commonest_class("host", plan_.adapters);
  add_commonest_class("local", plan_.cables);
  for (const SitePlan::Switch& one : plan_.switches) wire().add_switch(one.ports);
  for (const SitePlan::Cable& cable : plan_.cables) wire().connect(cable.a, cable.b, class_of(local_links, cable.rate));
  std::vector<std::string> hosts;
  for (const SitePlan::Adapter& adapter : plan_.adapters) {
    if (hosts.empty() || hosts.back() != adapter.host) {
      hosts.push_back(adapter.host);
      wire().add_node();
    }
    wire().add_nic(adapter.socket, class_of(host_links, adapter.rate));
  }
  name_hosts(std::move(hosts));
  heights_ = heights_above_hosts(wiring());
}

template <class Link>
void SiteFabric::add_commonest_class(const std::string& name, const std::vector<Link>& links) {
  std::map<std::string, std::size_t> uses;
  SitePlan::Rate commonest;
  for (const Link& link : links) {
    if (++uses[link.rate.name] >= uses[commonest.name]) commonest = link.rate;
  }
  class_names_.push_back(name);
  class_rates_.push_back(commonest);
}

LinkClass SiteFabric::class_of(LinkClass commonest, const SitePlan::Rate& rate) {
  if (rate.name == class_rates_[commonest].name) return commonest;
  const std::string name = fmt::format("{}-{}", class_names_[commonest], rate.name);
  const auto index = std::find(class_names_.begin(), class_names_.end(), name) - class_names_.begin();
  if (index == std::ssize(class_names_)) {
    class_names_.push_back(name);
    class_rates_.push_back(rate);
  }
  return static_cast<LinkClass>(index);
}

std::optional<Bandwidth> SiteFabric::known_bandwidth(LinkClass link_class) const {
  const Bandwidth bandwidth = class_rates_[link_class].bandwidth;
  return bandwidth.bytes_per_s > 0 ? std::optional(bandwidth) : std::nullopt;
}

std::string SiteFabric::switch_class(SwitchId id) const {
  if (heights_[id] == unreachable) return "unused";
  return heights_[id] == 0 ? "leaf" : fmt::format("spine{}", heights_[id]);
}

}  // namespace fabrisim
