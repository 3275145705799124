#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

/// An ISO 4217 code in capitals; empty if the key is not set.
std::string read_currency(Settings& settings, const Parameter& key);
/// The `cost` section, with the links' lengths.
PerComponent read_prices(Settings& settings, const std::vector<LinkSpec>& links);
/// The `power` section, for so many classes of link.
PerComponent read_watts(Settings& settings, std::size_t classes);

}  // namespace fabrisim
