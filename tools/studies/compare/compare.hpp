#pragma once

#include "tools/api/procurement.hpp"

/// How a comparison is judged.
namespace fabrisim {

/// Those that the machines with a cost name, each once.
std::vector<std::string> currencies_of(const std::vector<Contestant>& machines);
/// The inverse of the time when busy, over the comparable cost.
std::optional<double> speed_for_cost(const Contestant& machine);
/// Their ranges overlap, or their means are within 2%.
bool too_close_to_call(const Sampled& quicker, const Sampled& slower);

/// "1,200 EUR", or the number alone if there is no currency.
std::string show_money(double amount, const std::string& currency);

}  // namespace fabrisim
