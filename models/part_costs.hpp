#pragma once

#include "models/machine.hpp"

namespace fabrisim {

/// An ISO 4217 code in capitals; empty if the key is not set.
std::string read_currency(Settings& settings, const Parameter& key);
/// The `cost` section, with the links' lengths.
PerPart read_prices(Settings& settings, const std::vector<LinkSpec>& links);
/// The `power` section, for so many classes of link.
PerPart read_watts(Settings& settings, std::size_t classes);

}  // namespace fabrisim
