#pragma once

#include "tools/calibration/measurements.hpp"

namespace fabrisim {

/// What IMB and the probe say once, above all the tables of a run: a version, a command line, or hosts.
class RunHeading {
 public:
  /// Each comment line, in lower case.
  void read(std::string_view line);
  /// Gives a curve what the heading says of it. `place` is its title's.
  void apply_to(Curve& curve, const std::string& place, const Warn& warn);

  [[nodiscard]] bool is_on_gpu() const;
  /// By rank.
  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }

 private:
  /// The word after an option; empty if it is not given.
  [[nodiscard]] std::string option(std::string_view name) const;
  [[nodiscard]] bool is_at_least(std::int64_t year, std::int64_t update) const;

  std::optional<std::pair<std::int64_t, std::int64_t>> version_;
  bool is_built_for_gpu_ = false;
  /// It may go on over several lines, until the first table.
  std::vector<std::string> command_;
  bool has_tables_ = false;
  std::vector<std::string> hosts_;
};

}  // namespace fabrisim
