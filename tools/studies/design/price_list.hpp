#pragma once

#include <filesystem>
#include <optional>

#include "sim/settings/settings.hpp"

namespace fabrisim {

struct Price {
  double amount = 0;
  /// The list tags it `!assumed`.
  bool is_assumed = false;
};

/// What a price list asks for the parts of one technology.
struct PartPrices {
  /// A fixed price, and one for each port or metre.
  struct Linear {
    Price fixed;
    Price each;

    [[nodiscard]] Price of(double units) const {
      return {fixed.amount + each.amount * units, fixed.is_assumed || each.is_assumed};
    }
  };
  Linear switches;
  Price nic;
  Linear copper;
  double longest_copper = 0;
  Linear optical;
  /// Missing where the optical cable's price includes them.
  std::optional<Price> transceiver;
  std::optional<Price> nic_transceiver;
  std::optional<Price> watts_a_port;
  std::optional<Price> watts_a_transceiver;

  /// A fitted line may fall below the price of one port.
  [[nodiscard]] Price switch_of(std::int64_t ports) const;
};

/// A file like those of configs/prices. Keys under `technologies.NAME` override the general ones.
class PriceList {
 public:
  explicit PriceList(const std::filesystem::path& file);

  [[nodiscard]] const std::string& currency() const { return currency_; }
  /// Its name, and what it says about itself.
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] bool has_section_for(std::string_view technology) const;
  /// A warning for each key that means nothing.
  [[nodiscard]] std::vector<std::string> warnings() const;
  PartPrices prices_for(std::string_view technology);

 private:
  Settings settings_;
  std::string currency_;
  std::string source_;
};

}  // namespace fabrisim
