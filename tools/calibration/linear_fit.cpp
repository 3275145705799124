#include "tools/calibration/linear_fit.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

namespace fabrisim {
namespace {

/// Below this an error counts by its square, so that the misfit has a slope everywhere.
constexpr double rounding = 0.02;
constexpr double nearly_free = 0.1;

struct Problem {
  const LinearModel& model;
  const Misfit& misfit;
};

double on_model(unsigned count, const double* trial, double* gradient, void* data) {
  const auto& [model, misfit] = *static_cast<const Problem*>(data);
  const Reals costs(trial, trial + count);
  Reals times = model.times;
  for (std::size_t i = 0; i < times.size(); ++i) {
    for (std::size_t j = 0; j < count; ++j) times[i] += model.slopes[j][i] * (costs[j] - model.costs[j]);
    times[i] = std::max(times[i], model.times[i] / 100);
  }
  for (std::size_t j = 0; gradient != nullptr && j < count; ++j) {
    gradient[j] = 2 * misfit.pull(j) * std::log((costs[j] + nearly_free) / (misfit.base[j] + nearly_free)) /
                  (costs[j] + nearly_free);
    for (std::size_t i = 0; i < times.size(); ++i) {
      const double error = std::log(times[i] / misfit.measured[i]);
      gradient[j] += error / std::hypot(error, rounding) * model.slopes[j][i] / times[i];
    }
  }
  return misfit.of(costs, times);
}

double dot(const Reals& a, const Reals& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

}  // namespace

double Misfit::of_point(double predicted, double measured) {
  return std::hypot(std::log(predicted / measured), rounding) - rounding;
}

// It grows with the points, or a large set would bend any value to gain a little on each.
double Misfit::pull(std::size_t cost) const {
  return 0.01 * firmness[cost] * std::max(1.0, static_cast<double>(measured.size()) / 50);
}

double Misfit::of(const Reals& costs, const Reals& times) const {
  double sum = std::inner_product(times.begin(), times.end(), measured.begin(), 0.0, std::plus(), of_point);
  for (std::size_t j = 0; j < costs.size(); ++j)
    sum += pull(j) * std::pow(std::log((costs[j] + nearly_free) / (base[j] + nearly_free)), 2);
  return sum;
}

Reals best_costs(const LinearModel& model, const Misfit& misfit, const std::vector<Range<double>>& bounds,
                 double reach) {
  Reals costs = model.costs;
  if (costs.empty()) return costs;
  Reals lower = costs;
  Reals upper = costs;
  for (std::size_t j = 0; j < costs.size(); ++j) {
    // Where nothing depends on a cost, the model cannot tell how far that holds.
    const bool matters = dot(model.slopes[j], model.slopes[j]) > 0;
    lower[j] = std::max(std::min(bounds[j].least, costs[j]),
                        (costs[j] + nearly_free) / (matters ? reach : 1.0001) - nearly_free);
    upper[j] = std::min(std::max(bounds[j].most, costs[j] + 1e-4),
                        (costs[j] + nearly_free) * (matters ? reach : 1.0001) - nearly_free);
  }
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> search(
      nlopt_create(NLOPT_LD_SLSQP, static_cast<unsigned>(costs.size())), nlopt_destroy);
  Problem problem{model, misfit};
  nlopt_set_min_objective(search.get(), on_model, &problem);
  nlopt_set_lower_bounds(search.get(), lower.data());
  nlopt_set_upper_bounds(search.get(), upper.data());
  nlopt_set_ftol_rel(search.get(), 1e-8);
  nlopt_set_maxeval(search.get(), 1000);
  double found = 0;
  nlopt_optimize(search.get(), costs.data(), &found);  // whatever it finds is judged by a simulation
  return costs;
}

Reals looseness(const LinearModel& model) {
  constexpr double noise = 0.03;
  // A last row for each cost says that it is known to within a few times anyway.
  std::vector<Reals> columns = model.slopes;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (std::size_t i = 0; i < model.times.size(); ++i)
      columns[j][i] *= (model.costs[j] + nearly_free) / model.times[i];
    columns[j].resize(model.times.size() + columns.size());
    columns[j][model.times.size() + j] = noise / 3;
  }
  Reals loose;
  for (std::size_t wanted = 0; wanted < columns.size(); ++wanted) {
    std::vector<Reals> rest = columns;
    std::swap(rest[wanted], rest.back());
    for (std::size_t a = 0; a + 1 < rest.size(); ++a) {
      for (std::size_t b = a + 1; b < rest.size(); ++b) {
        const double along = dot(rest[a], rest[b]) / dot(rest[a], rest[a]);
        for (std::size_t i = 0; i < rest[b].size(); ++i) rest[b][i] -= along * rest[a][i];
      }
    }
    loose.push_back(noise / std::sqrt(dot(rest.back(), rest.back())));
  }
  return loose;
}

}  // namespace fabrisim
