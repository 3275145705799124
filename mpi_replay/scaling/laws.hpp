#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// Few, simple laws of the rank count, written as formulas of a model file. With three recordings almost anything fits,
/// so a law with one free value wins unless one with two halves its error.
namespace fabrisim::scaling {

struct Sample {
  double ranks = 0;
  double value = 0;
  /// Of a message on a grid: the lengths of the axes that it does not cross.
  std::vector<double> lengths{};
  /// By `Series::others`.
  std::vector<double> others{};
};

struct Law {
  enum class Basis : std::uint8_t {
    fitted,
    /// The samples are too few to tell.
    assumed,
    /// They follow no law.
    none
  };
  std::string formula;
  Basis basis = Basis::fitted;
  /// By how much it misses a sample at most, as a logarithm.
  double error = 0;
};

/// What the samples are of. The last is that of the largest recording, and every law passes through it.
struct Series {
  std::vector<Sample> samples;
  /// The variable that holds `Sample::ranks`, and those of its `lengths`.
  std::string ranks;
  std::vector<std::string> lengths{};
  /// The power of the ranks to assume, or for a message on a grid whether it shrinks with its face (-1) or not (0).
  double usual_power = 0;
  /// Other counts of ranks that the values may follow instead: a master's follow its workers, and not itself.
  std::vector<std::string> others{};
};

Law size_law(const Series& series);
/// Of how often something runs, or of a number of peers. `exact` writes a constant.
Law count_law(const Series& series, const std::string& exact);

/// What sharing cores has done to recorded times.
enum class Crowding : std::uint8_t {
  none,
  /// After each call a rank has had to fill its caches again, which looks like a serial part.
  cold_caches,
  /// They include the time of other ranks.
  stretched
};

/// In seconds, or else in floating-point operations. Crowded samples mostly say only whether the work is divided by the
/// ranks, by their square or not at all, and the law then passes through the first.
Law work_law(const Series& series, bool is_time, Crowding crowding);

}  // namespace fabrisim::scaling
