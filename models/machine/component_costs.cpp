#include "models/machine/component_costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "sim/text.hpp"

namespace fabrisim {

std::string read_currency(Settings& settings, const Parameter& key) {
  if (!settings.has(key)) return "";
  const std::string code = settings.text(key);
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  if (code.size() != 3 || !std::all_of(code.begin(), code.end(), is_letter))
    settings.refuse(key.key, fmt::format("'{}' is not a currency's code of three letters, such as EUR or USD", code));
  return upper(code);
}

PerComponent read_prices(Settings& settings, const std::vector<LinkSpec>& links) {
  const auto price = [&](const Parameter& key) {
    return settings.has(key) ? std::optional(settings.number(key, {0, 1e12})) : std::nullopt;
  };
  const auto metres = [&](const Parameter& key) {
    return settings.has(key) ? std::optional(settings.measure(key, "m")) : std::nullopt;
  };
  PerComponent prices{
      price({"cost.switch", "", "the price of a switch"}), price({"cost.nic", "", "the price of a NIC"}), {}};
  const auto cable = price({"cost.cable", "", "the price of a cable, NICs' included"});
  const auto metre = price({"cost.metre", "", "added to a cable's price for each metre"});
  const auto usual_length = metres({"links.length", "", "of a cable, for cost.metre"});
  for (const LinkSpec& link : links) {
    const auto own = price({fmt::format("cost.cables.{}", link.name), "", "overrides cost.cable and cost.metre"});
    const auto own_length = metres({fmt::format("links.{}.length", link.name), "", "overrides links.length"});
    const auto length = own_length ? own_length : usual_length;
    if (!own && metre && !length)
      settings.refuse("cost.metre", fmt::format("needs links.length or links.{}.length", link.name));
    prices.per_cable.push_back(own ? own : metre ? cable.value_or(0) + *metre * *length : cable);
  }
  prices.currency = read_currency(settings, {"cost.currency", "", "of all prices, as a code such as EUR"});
  return prices;
}

PerComponent read_watts(Settings& settings, std::size_t classes) {
  const auto watts = [&](const Parameter& key) {
    return settings.has(key) ? std::optional(settings.measure(key, "W")) : std::nullopt;
  };
  return {watts({"power.switch", "", "that a switch draws"}), watts({"power.nic", "", "that a NIC draws"}),
          std::vector<std::optional<double>>(
              classes, watts({"power.cable", "", "that a cable draws; by default none"}).value_or(0))};
}

}  // namespace fabrisim
