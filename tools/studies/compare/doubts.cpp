#include "tools/studies/compare/doubts.hpp"

#include "tools/studies/assumed_values.hpp"

namespace fabrisim {
namespace {

double least_lead_between(const Contestant& ahead, const Contestant& behind, Range<Circumstances> ends, bool alike) {
  const auto lead = [&](Circumstances own, Circumstances theirs) {
    return behind.standing[theirs].mean() / std::max(ahead.standing[own].mean(), 1e-12);
  };
  return alike ? std::min(lead(ends.least, ends.least), lead(ends.most, ends.most)) : lead(ends.most, ends.least);
}

auto assumed_but_for_bill(const Contestant& machine) {
  auto values = machine.assumed;
  std::erase_if(values, [](const auto& value) { return is_of_bill(value.first); });
  return values;
}

}  // namespace

double lead_despite_assumed_values(const Contestant& ahead, const Contestant& behind) {
  return least_lead_between(ahead, behind, {assumed_better, assumed_worse},
                            assumed_but_for_bill(ahead) == assumed_but_for_bill(behind));
}

double lead_despite_ranges(const Contestant& ahead, const Contestant& behind) {
  const bool alike = ahead.measured_as == behind.measured_as;
  const auto lacks_range = [](const Contestant& one) {
    return !one.measured_as.empty() && !has_packets(one.scenarios.front().machine.model());
  };
  if (!alike && (lacks_range(ahead) || lacks_range(behind))) return 0;
  return least_lead_between(ahead, behind, {least_real, most_real}, alike);
}

double lead_left_by_prices(const Contestant& ahead, const Contestant& behind) {
  std::map<std::string, std::pair<double, double>> shares;
  for (const auto& [guess, share] : ahead.price_doubts) shares[guess].first = share;
  for (const auto& [guess, share] : behind.price_doubts) shares[guess].second = share;
  double own_cost = 1;
  double their_cost = 1;
  for (const auto& [guess, share] : shares) {
    // The price rises if it weighs more on the machine that is ahead, and otherwise falls.
    const double sign = share.first > share.second ? 1 : -1;
    own_cost += sign * share.first;
    their_cost += sign * share.second;
  }
  return their_cost / own_cost;
}

}  // namespace fabrisim
