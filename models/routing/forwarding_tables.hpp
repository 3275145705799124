#pragma once

#include "models/topology/site/site_fabric.hpp"

namespace fabrisim {

/// For each destination NIC and switch, the port to leave by.
class ForwardingTables {
 public:
  static constexpr std::uint16_t none = 0xffff;

  explicit ForwardingTables(const Wiring& wiring)
      : switches_(wiring.switches()), ports_(std::size_t{wiring.nics()} * switches_, none) {}

  std::uint16_t& port(SwitchId at, NicId to) { return ports_[to * switches_ + at]; }
  [[nodiscard]] std::uint16_t port(SwitchId at, NicId to) const { return ports_[to * switches_ + at]; }

 private:
  std::size_t switches_;
  std::vector<std::uint16_t> ports_;
};

Parameter forwarding_parameter();

/// From `ibroute` dumps: a folder of them, or one file with all.
ForwardingTables read_ibroute_dumps(const std::string& path, const SiteFabric& fabric);

}  // namespace fabrisim
