#pragma once

#include <vector>

#include "sim/settings/settings.hpp"

namespace fabrisim {

using Reals = std::vector<double>;

/// Times near one set of costs. They are nearly linear in the costs, since they are sums and maxima of them.
struct LinearModel {
  Reals costs;
  Reals times;
  /// By cost, then by time.
  std::vector<Reals> slopes;
};

/// What a fit minimises: the sum of the absolute errors of the logarithms, which heeds no outlier, and a weak pull to
/// the `base` costs, which settles what the data does not.
struct Misfit {
  Reals measured;
  Reals base;
  /// By cost: a factor on its pull.
  Reals firmness;

  [[nodiscard]] static double of_point(double predicted, double measured);
  [[nodiscard]] double pull(std::size_t cost) const;
  [[nodiscard]] double of(const Reals& costs, const Reals& times) const;
};

/// The best costs on the model, no more than `reach` times from its own and within their `bounds`.
Reals best_costs(const LinearModel& model, const Misfit& misfit, const std::vector<Range<double>>& bounds,
                 double reach);

/// By cost: the relative change of it that times with 3% of noise would hide, if the other costs may make up for it.
Reals looseness(const LinearModel& model);

}  // namespace fabrisim
