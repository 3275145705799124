#pragma once

#include "tools/studies/design/port_search.hpp"
#include "tools/studies/design/price_list.hpp"
#include "tools/studies/design/technologies.hpp"

namespace fabrisim {

/// What the designs on one technology share.
struct DesignBasis {
  FabricSize size;
  const Technology& technology;
  const Catalog& catalog;
  const PriceList& list;
  PartPrices prices;
  /// The user's keys, in order.
  const std::vector<Settings::Values>& overrides;

  /// Those keys, with the last value of each.
  [[nodiscard]] Settings given() const;
};

/// A design's machine file: its technology, its cables' lengths and latencies on the floor plan, its prices for
/// switches of so many ports, and last the user's keys. `topology` is that section, in YAML.
std::string machine_file_of(const std::string& name, const std::string& topology, std::int64_t ports,
                            const DesignBasis& basis);

}  // namespace fabrisim
