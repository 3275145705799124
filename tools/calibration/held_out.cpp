#include "tools/calibration/held_out.hpp"

#include <algorithm>

#include "sim/statistics/quantile.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t least_held_out = 10;
/// By which a range moves out where it comes from the fitted points alone, and the least that it ever reaches.
constexpr double for_no_check = 1.3;
constexpr double least_reach = 1.05;

SplitCurves split_by(const std::vector<Curve>& curves, std::uint32_t Curve::*size) {
  std::map<std::string, Range<std::uint32_t>> sizes;
  for (const Curve& curve : curves) {
    if (!curve.between_nodes) continue;
    Range<std::uint32_t>& range =
        sizes.try_emplace(curve.series, Range<std::uint32_t>{curve.*size, curve.*size}).first->second;
    range = {std::min(range.least, curve.*size), std::max(range.most, curve.*size)};
  }
  SplitCurves split;
  for (const Curve& curve : curves) {
    const auto range = sizes.find(curve.series);
    const bool is_largest =
        range != sizes.end() && curve.*size == range->second.most && curve.*size > range->second.least;
    (is_largest ? split.largest : split.smaller).push_back(curve);
  }
  std::size_t points = 0;
  for (const Curve& curve : split.largest) points += curve.points.size();
  return points < least_held_out ? SplitCurves{curves, {}} : split;
}

/// Four in five measured times lie between these multiples of their predictions.
Range<double> most_ratios(const std::vector<CheckedCurve>& curves) {
  std::vector<double> ratios;
  for (const CheckedCurve& curve : curves) {
    for (const CheckedPoint& point : curve.points)
      ratios.push_back(curve.is_bandwidth ? point.predicted / point.measured : point.measured / point.predicted);
  }
  return {quantile(ratios, 0.1), quantile(ratios, 0.9)};
}

}  // namespace

SplitCurves split_off_largest(const std::vector<Curve>& curves) {
  const SplitCurves split = split_by(curves, &Curve::nodes);
  return split.largest.empty() && std::ranges::all_of(curves, &Curve::follows_calls) ? split_by(curves, &Curve::ranks)
                                                                                     : split;
}

// A few lucky predictions must not give a range that is narrower than the fit's own errors.
Accuracy accuracy_of(const std::vector<CheckedCurve>& fitted, const std::vector<CheckedCurve>& unseen) {
  const Range<double> own = most_ratios(fitted);
  const Range<double> other =
      unseen.empty() ? Range<double>{own.least / for_no_check, own.most * for_no_check} : most_ratios(unseen);
  Accuracy accuracy{.of = "",
                    .low = std::clamp(std::min(own.least, other.least), 0.001, 1 / least_reach),
                    .high = std::clamp(std::max(own.most, other.most), least_reach, 1000.0),
                    .of_collectives = false};
  std::vector<double> errors;
  for (const CheckedCurve& curve : unseen) {
    for (const CheckedPoint& point : curve.points) errors.push_back(std::abs(point.error()));
  }
  if (!errors.empty()) {
    accuracy.median = quantile(errors, 0.5);
    accuracy.p90 = quantile(errors, 0.9);
    accuracy.points = static_cast<std::uint32_t>(errors.size());
  }
  for (const std::vector<CheckedCurve>* const curves : {&fitted, &unseen}) {
    for (const CheckedCurve& curve : *curves) {
      accuracy.nodes = std::max(accuracy.nodes, curve.nodes);
      accuracy.ranks_per_node = std::max(accuracy.ranks_per_node, curve.ranks_per_node);
      accuracy.on_gpus = accuracy.on_gpus || curve.on_gpus;
      accuracy.of_collectives = accuracy.of_collectives || curve.is_collective;
    }
  }
  return accuracy;
}

}  // namespace fabrisim
