#pragma once

#include <map>

#include "models/topology/topology.hpp"

namespace fabrisim {

/// A fabric as a site's own file describes it.
struct SitePlan {
  struct Rate {
    /// Such as "4xqdr"; empty if the file does not say.
    std::string name;
    Bandwidth bandwidth;
  };
  struct Switch {
    std::string name;
    std::uint32_t ports = 0;
    std::uint64_t guid = 0;
  };
  struct Cable {
    Wiring::Socket a;
    Wiring::Socket b;
    Rate rate;
  };
  struct Adapter {
    std::string host;
    /// Orders a host's adapters.
    std::string label;
    Wiring::Socket socket;
    Rate rate;
    /// Its address in forwarding tables.
    std::uint32_t lid = 0;
  };

  std::string format;
  std::vector<Switch> switches;
  std::vector<Cable> cables;
  std::vector<Adapter> adapters;
};

/// The topology of a site's own file, such as the output of `ibnetdiscover`: any wiring, with no structure assumed, so
/// only the routings for any wiring fit it. Nodes are numbered in the natural order of their host names. Links of the
/// commonest rate are of the classes `host` and `local`; each other rate has classes of its own.
class SiteFabric final : public Topology {
 public:
  explicit SiteFabric(SitePlan plan);

  [[nodiscard]] const std::vector<SitePlan::Switch>& switches() const { return plan_.switches; }
  /// By NicId.
  [[nodiscard]] const std::vector<SitePlan::Adapter>& adapters() const { return plan_.adapters; }

  [[nodiscard]] std::string_view family() const override { return "file"; }
  [[nodiscard]] std::string shape() const override { return "from " + plan_.format; }
  [[nodiscard]] std::vector<std::string> link_classes() const override { return class_names_; }
  [[nodiscard]] std::optional<Bandwidth> known_bandwidth(LinkClass link_class) const override;
  [[nodiscard]] std::string switch_name(SwitchId id) const override { return plan_.switches[id].name; }
  [[nodiscard]] std::string switch_class(SwitchId id) const override;
  [[nodiscard]] std::uint32_t group_of(SwitchId id) const override { return id; }

 private:
  template <class Link>
  void add_commonest_class(const std::string& name, const std::vector<Link>& links);
  LinkClass class_of(LinkClass commonest, const SitePlan::Rate& rate);

  SitePlan plan_;
  std::vector<std::string> class_names_;
  std::vector<SitePlan::Rate> class_rates_;
  std::vector<std::uint32_t> heights_;
};

}  // namespace fabrisim
