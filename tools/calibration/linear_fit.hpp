#pragma once

#include <vector>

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

  [[nodiscard]] static double of_point(double predicted, double measured);
  [[nodiscard]] double of(const Reals& costs, const Reals& times) const;
};

/// The best costs on the model, no more than `reach` times from its own and no less than `least`.
Reals best_costs(const LinearModel& model, const Misfit& misfit, const Reals& least, double reach);

/// By cost: the relative change of it that times with 3% of noise would hide, if the other costs may make up for it.
Reals looseness(const LinearModel& model);

}  // namespace fabrisim
