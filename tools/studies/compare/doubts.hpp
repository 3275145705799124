#pragma once

#include "tools/api/procurement.hpp"

/// What could undo one machine's lead over another. Each `lead` is the standing of `behind` over that of `ahead` when
/// that doubt goes against `ahead`, so the two change places at 1 or less. What both have from the same guess, or from
/// the same measurements, is wrong on both alike.
namespace fabrisim {

/// With the times and rates that are in doubt changed by `assumed_change`. The plan has to check robustness.
double lead_despite_assumed_values(const Contestant& ahead, const Contestant& behind);
/// Anywhere within the real machines' ranges. It is 0 if they are needed, and the network model states none.
double lead_despite_ranges(const Contestant& ahead, const Contestant& behind);
/// The factor by which assumed prices and wattages could shrink any lead; 1 if there are none.
double lead_left_by_prices(const Contestant& ahead, const Contestant& behind);

}  // namespace fabrisim
