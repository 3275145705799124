#include "tools/studies/design/price_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/machine/component_costs.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/studies/design/technologies.hpp"

namespace fabrisim {
namespace {

constexpr std::array price_keys{
    "switch.fixed",   "switch.port",        "nic",           "copper.fixed",        "copper.metre",
    "copper.longest", "optical.fixed",      "optical.metre", "optical.transceiver", "optical.nic_transceiver",
    "watts_a_port",   "watts_a_transceiver"};

std::string key_for(std::string_view technology, std::string_view key) {
  return fmt::format("technologies.{}.{}", technology, key);
}

}  // namespace

Price PartPrices::switch_of(std::int64_t ports) const {
  Price price = switches.of(static_cast<double>(ports));
  price.amount = std::max(price.amount, switches.each.amount);
  return price;
}

PriceList::PriceList(const std::filesystem::path& file) : settings_(file) {
  settings_.overlay(read_yaml_file(file, Source::file));
  for (const char* const key : price_keys) {
    settings_.has({key, "", ""});
    for (const Technology& technology : technologies()) settings_.has({key_for(technology.name, key), "", ""});
  }
  const Parameter about{"about", "", ""};
  source_ = fmt::format("the price list {}{}", file.filename().string(),
                        settings_.has(about) ? ": " + settings_.text(about) : "");
  currency_ = read_currency(settings_, {"currency", "", ""});
}

bool PriceList::has_section_for(std::string_view technology) const {
  return !settings_.names_in(fmt::format("technologies.{}", technology)).empty();
}

std::vector<std::string> PriceList::warnings() const {
  std::vector<std::string> known(settings_.declared().size());
  std::ranges::transform(settings_.declared(), known.begin(), &Parameter::key);
  std::vector<std::string> all;
  for (const auto& [key, setting] : settings_.values()) {
    if (!settings_.is_declared(key))
      all.push_back(
          fmt::format("{}: {} has no effect; the nearest known key is {}", setting.place, key, nearest(key, known)));
  }
  return all;
}

PartPrices PriceList::prices_for(std::string_view technology) {
  const auto narrowest = [&](const std::string& key) {
    return settings_.values().contains(key_for(technology, key)) ? key_for(technology, key) : key;
  };
  const auto needed = [&](const std::string& general) {
    const std::string key = narrowest(general);
    // The line that is fitted to a price may start below 0.
    const double amount = settings_.number({key, "", fmt::format("a price for the technology {}", technology)},
                                           {key.ends_with(".fixed") ? -1e9 : 0, 1e9});
    return Price{amount, settings_.values().at(key).basis == assumed};
  };
  const auto if_given = [&](const std::string& key) {
    return settings_.values().contains(narrowest(key)) ? std::optional(needed(key)) : std::nullopt;
  };
  const PartPrices prices{{needed("switch.fixed"), needed("switch.port")},
                          needed("nic"),
                          {needed("copper.fixed"), needed("copper.metre")},
                          needed("copper.longest").amount,
                          {needed("optical.fixed"), needed("optical.metre")},
                          if_given("optical.transceiver"),
                          if_given("optical.nic_transceiver"),
                          if_given("watts_a_port"),
                          if_given("watts_a_transceiver")};
  if (prices.nic_transceiver && !prices.transceiver)
    settings_.refuse(narrowest("optical.nic_transceiver"), "needs optical.transceiver, for the switches' ends");
  if (prices.watts_a_transceiver && !(prices.transceiver && prices.watts_a_port))
    settings_.refuse(narrowest("watts_a_transceiver"), "needs optical.transceiver and watts_a_port");
  return prices;
}

}  // namespace fabrisim
