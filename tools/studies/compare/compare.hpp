#pragma once

#include "tools/api/procurement.hpp"

/// How a comparison is judged.
namespace fabrisim {

/// Those that the machines with a cost name, each once.
std::vector<std::string> currencies_of(const std::vector<Contestant>& machines);
/// Work done, over the comparable cost.
std::optional<double> speed_for_cost(const Contestant& machine);
/// The first is not ahead with every seed and allocation, or their means are within 2%.
bool too_close_to_call(const Sampled& quicker, const Sampled& slower);

/// Runs every `stride`th of a comparison's runs from the `first`, into the plan's cache, as a task of a job array does.
/// Returns how many runs there are in all. With a `stride` of 0 it only counts them.
std::size_t run_part_of_comparison(const std::vector<MachineConfig>& machines, const ComparePlan& plan,
                                   std::size_t first, std::size_t stride, const Execution& execution);

/// "1,200 EUR", or the number alone if there is no currency.
std::string show_money(double amount, const std::string& currency);

}  // namespace fabrisim
