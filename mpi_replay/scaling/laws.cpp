#include "mpi_replay/scaling/laws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <optional>
#include <span>

namespace fabrisim::scaling {
namespace {

/// A law, but for its factor.
struct Shape {
  std::function<double(const Sample&)> at;
  /// What follows the factor.
  std::string text;
};
/// Shapes with one more free value, from `least` to `most`.
struct Family {
  std::function<Shape(double)> with;
  double least;
  double most;
  /// It grows so fast that it must not be chosen on noise.
  bool is_steep = false;
};

/// The largest, as a logarithm, if it passes through the last sample.
double error_of(const Shape& shape, const std::vector<Sample>& samples) {
  const double factor = samples.back().value / shape.at(samples.back());
  double worst = 0;
  for (const Sample& sample : samples)
    worst = std::max(worst, std::abs(std::log(factor * shape.at(sample) / sample.value)));
  return worst;
}

double in_three_digits(double number) { return std::stod(fmt::format("{:.3g}", number)); }

Shape power_of(const std::string& ranks, double power, const std::string& exponent = "") {
  const std::string raised =
      std::abs(power) == 1
          ? ranks
          : fmt::format("{}^{}", ranks, exponent.empty() ? fmt::format("{:g}", std::abs(power)) : exponent);
  return {[=](const Sample& sample) { return std::pow(sample.ranks, power); },
          power == 0 ? "" : (power < 0 ? " / " : " * ") + raised};
}

std::vector<Shape> simple_powers(const std::string& ranks) {
  return {power_of(ranks, 0),
          power_of(ranks, -1),
          power_of(ranks, 1),
          power_of(ranks, -2),
          power_of(ranks, -2.0 / 3, "(2/3)"),
          power_of(ranks, -0.5),
          power_of(ranks, -1.5),
          power_of(ranks, -1.0 / 3, "(1/3)")};
}

/// A count of steps that pass data round all ranks, along a row of a square grid, or down a tree.
std::vector<Shape> rounds(const std::string& ranks) {
  return {{[](const Sample& sample) { return sample.ranks - 1; }, fmt::format(" * ({} - 1)", ranks)},
          {[](const Sample& sample) { return std::sqrt(sample.ranks); }, fmt::format(" * sqrt({})", ranks)},
          {[](const Sample& sample) { return std::sqrt(sample.ranks) - 1; }, fmt::format(" * (sqrt({}) - 1)", ranks)},
          {[](const Sample& sample) { return std::log2(sample.ranks); }, fmt::format(" * log2({})", ranks)}};
}

Family free_power(const std::string& ranks, double least, double most) {
  return {[=](double power) { return power_of(ranks, power); }, least, most};
}

/// A fixed part, and one for each rank.
Family linear(const std::string& ranks) {
  return {[=](double each) -> Shape {
            return {[=](const Sample& sample) { return 1 + each * sample.ranks; },
                    fmt::format(" * (1 + {:g} * {})", each, ranks)};
          },
          1e-7, 1e3, true};
}

/// A part that is divided, and one for each rank.
Family divided_and_linear(const std::string& ranks) {
  return {[=](double each) -> Shape {
            return {[=](const Sample& sample) { return 1 / sample.ranks + each * sample.ranks; },
                    fmt::format(" * (1 / {0} + {1:g} * {0})", ranks, each)};
          },
          1e-10, 1e3, true};
}

/// Work of which a part is not divided.
Family amdahl(const std::string& ranks) {
  return {[=](double serial) -> Shape {
            return {[=](const Sample& sample) { return 1 / sample.ranks + serial; },
                    fmt::format(" * (1 / {} + {:g})", ranks, serial)};
          },
          1e-7, 1e3};
}

/// A face of a rank's block. Along the `padded` axes it includes a halo, as when halos are passed on to reach corners.
Shape face_of(const Series& series, unsigned padded, double halo) {
  Shape shape{[=](const Sample& sample) {
                double area = 1;
                for (std::size_t axis = 0; axis < sample.lengths.size(); ++axis)
                  area *= 1 / sample.lengths[axis] + (padded >> axis & 1U) * halo;
                return area;
              },
              ""};
  for (std::size_t axis = 0; axis < series.lengths.size(); ++axis)
    shape.text += (padded >> axis & 1U) == 0 ? " / " + series.lengths[axis]
                                             : fmt::format(" * (1 / {} + {:g})", series.lengths[axis], halo);
  return shape;
}

struct Choice {
  Shape shape;
  double error = 0;
};

/// A free value that is a positive ratio is sought by its logarithm.
Choice best_of(const Family& family, const std::vector<Sample>& samples) {
  const bool is_ratio = family.least > 0;
  const auto value = [&](double free) { return is_ratio ? std::exp(free) : free; };
  const auto bound = [&](double own) { return is_ratio ? std::log(own) : own; };
  const auto error_at = [&](double free) { return error_of(family.with(value(free)), samples); };
  const Shape shape = family.with(in_three_digits(
      value(boost::math::tools::brent_find_minima(error_at, bound(family.least), bound(family.most), 20).first)));
  return {shape, error_of(shape, samples)};
}

/// Noise seldom makes one law fit so much better than another.
bool is_far_better(double error, double other) { return other > 0.001 && 4 * error < other; }

/// The first shape within `tolerance`, or else the best. A family may win if that is off by more than `enough`.
Choice choose(const std::vector<Sample>& samples, std::span<const Shape> shapes, std::span<const Family> families,
              double tolerance, double enough) {
  Choice best{shapes.front(), error_of(shapes.front(), samples)};
  for (const Shape& shape : shapes) {
    if (const double error = error_of(shape, samples); best.error > tolerance && error < best.error)
      best = {shape, error};
  }
  // Two samples fit any family.
  const bool are_few = samples.size() < 3;
  if (best.error <= (are_few ? (enough < tolerance ? tolerance : 0.1) : enough)) return best;
  double needed = best.error > tolerance ? best.error / 2 : 0;
  for (const Family& family : families) {
    const Choice own = best_of(family, samples);
    const bool wins = (!family.is_steep && own.error < needed) || (!are_few && is_far_better(own.error, best.error));
    if (!wins) continue;
    best = own;
    // A later family is less plausible, so it has to be clearly better.
    needed = best.error - 0.01;
  }
  return best;
}

/// By whichever count of ranks fits best. One that is the same in all samples explains nothing.
Law by_best_count(const Series& series, const std::function<Law(const Series&)>& fit) {
  const auto varies = [](const Series& own) {
    return std::ranges::min(own.samples, {}, &Sample::ranks).ranks <
           std::ranges::max(own.samples, {}, &Sample::ranks).ranks;
  };
  if (series.samples.size() < 2) return fit(series);
  std::optional<Law> best = varies(series) ? std::optional(fit(series)) : std::nullopt;
  for (std::size_t number = 0; number < series.others.size(); ++number) {
    Series other = series;
    other.ranks = series.others[number];
    for (Sample& sample : other.samples) sample.ranks = sample.others[number];
    if (!varies(other)) continue;
    const Law law = fit(other);
    if (!best ||
        (law.basis == Law::Basis::fitted &&
         (best->basis == Law::Basis::none || law.error < best->error - 0.01 || is_far_better(law.error, best->error))))
      best = law;
  }
  return best ? *best : fit(series);
}

/// Without those that are 0, which no law fits.
std::vector<Sample> positive(const Series& series) {
  std::vector<Sample> samples;
  std::ranges::copy_if(series.samples, std::back_inserter(samples),
                       [](const Sample& sample) { return sample.value > 0; });
  return samples;
}

std::string as_size(double bytes) {
  return bytes < 1e7 && bytes >= 1000 ? fmt::format("{:.0f} B", bytes) : fmt::format("{:.4g} B", bytes);
}

std::string as_time(double seconds) {
  return seconds >= 1      ? fmt::format("{:.4g} s", seconds)
         : seconds >= 1e-3 ? fmt::format("{:.4g} ms", seconds * 1e3)
                           : fmt::format("{:.4g} us", seconds * 1e6);
}

Law fit_size(const Series& series) {
  const Sample& last = series.samples.back();
  if (last.value < 0.5) return {"0 B"};
  const std::vector<Sample> samples = positive(series);
  const bool on_grid = !series.lengths.empty();
  const Shape usual =
      on_grid && series.usual_power < 0 ? face_of(series, 0, 0) : power_of(series.ranks, series.usual_power);
  const auto written = [&](const Shape& shape) { return as_size(last.value / shape.at(last)) + shape.text; };
  if (samples.size() == 1) return {written(usual), Law::Basis::assumed};

  std::vector<Shape> shapes = simple_powers(series.ranks);
  std::vector<Family> families;
  // Small grids may all have the same face, and then the usual law stands.
  if (on_grid) shapes = {usual, shapes[0], face_of(series, 0, 0), shapes[1]};
  for (unsigned padded = (1U << series.lengths.size()) - 1; padded > 0; --padded)
    families.push_back({[&, padded](double halo) { return face_of(series, padded, halo); }, 0, 2});
  families.insert(families.end(), {amdahl(series.ranks), free_power(series.ranks, -2, 1), linear(series.ranks)});
  const Choice best = choose(samples, shapes, families, 0.03, 0.03);
  return best.error < 0.3 ? Law{written(best.shape), Law::Basis::fitted, best.error}
                          : Law{written(power_of(series.ranks, 0)), Law::Basis::none};
}

Law fit_count(const Series& series, const std::string& exact) {
  const std::vector<Sample> samples = positive(series);
  if (samples.size() < 2) return {exact, Law::Basis::assumed};
  std::vector<Shape> shapes = simple_powers(series.ranks);
  if (error_of(shapes[0], samples) <= 0.03) return {exact};
  // Some are 0 for one rank.
  if (samples.back().ranks > 1) std::ranges::move(rounds(series.ranks), std::back_inserter(shapes));
  const Family logarithm{[&](double base) -> Shape {
                           return {[=](const Sample& sample) { return std::log2(sample.ranks) + base; },
                                   fmt::format(" * (log2({}) + {:g})", series.ranks, base)};
                         },
                         0, 100};
  // A count that falls has to do so exactly, since users also shorten their larger runs.
  const bool grows = std::ranges::is_sorted(samples, {}, &Sample::value);
  const std::array families{logarithm, free_power(series.ranks, 0, 1), linear(series.ranks)};
  const Choice best = choose(samples, shapes, std::span(families).first(grows ? families.size() : 0), 0.02, 0.02);
  if (best.shape.text.empty() || best.error > (grows ? 0.15 : 0.02)) return {exact, Law::Basis::none};
  const std::string formula =
      fmt::format("{:.4g}{}", samples.back().value / best.shape.at(samples.back()), best.shape.text);
  return {formula.starts_with("1 * ") ? formula.substr(4) : formula, Law::Basis::fitted, best.error};
}

Law fit_work(const Series& series, bool is_time, Crowding crowding) {
  const std::vector<Sample> samples = positive(series);
  if (samples.empty()) return {"0"};
  const auto written = [&](const Shape& shape, const Sample& anchor) {
    const double factor = anchor.value / shape.at(anchor);
    return (is_time ? as_time(factor) : fmt::format("{:.4g}", factor)) + shape.text;
  };
  const Sample& first = samples.front();
  const Sample& last = samples.back();
  if (samples.size() == 1) return {written(power_of(series.ranks, series.usual_power), last), Law::Basis::assumed};
  const std::array shapes{power_of(series.ranks, -1), power_of(series.ranks, 0),
                          power_of(series.ranks, -2.0 / 3, "(2/3)"), power_of(series.ranks, 1),
                          power_of(series.ranks, -2)};
  const std::array families{amdahl(series.ranks), free_power(series.ranks, -2, 1), linear(series.ranks),
                            divided_and_linear(series.ranks)};
  // A serial part that hardly shows in the samples is most of the work on a large machine.
  const Choice best = choose(samples, shapes, families, 0.03, 0);
  Law fitted{written(best.shape, last), Law::Basis::fitted, best.error};
  if (crowding == Crowding::none || !is_time) return fitted;

  // Sharing a core only adds time, so work that falls at all is taken to be divided.
  const double power = std::log(last.value / first.value) / std::log(last.ranks / first.ranks);
  const Shape shape = power_of(series.ranks, power < -1.5 ? -2 : power < -0.25 ? -1 : 0);
  const double error = error_of(shape, samples);
  // That is unless it misses more time than cold caches cost, and either most of the work or a close fit.
  constexpr double cold_caches_s = 100e-6;
  const double missed = std::abs(last.value - first.value * shape.at(last) / shape.at(first));
  const bool is_clear =
      error > std::log(2) || (samples.size() > 2 && best.error < 0.02 && is_far_better(best.error, error));
  if (crowding == Crowding::cold_caches && missed > cold_caches_s && is_clear) return fitted;
  return {written(shape, first), Law::Basis::fitted, error};
}

}  // namespace

Law size_law(const Series& series) {
  return series.lengths.empty() ? by_best_count(series, fit_size) : fit_size(series);
}

Law count_law(const Series& series, const std::string& exact) {
  return by_best_count(series, [&](const Series& own) { return fit_count(own, exact); });
}

Law work_law(const Series& series, bool is_time, Crowding crowding) {
  return by_best_count(series, [&](const Series& own) { return fit_work(own, is_time, crowding); });
}

}  // namespace fabrisim::scaling
