#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sim/pinned.hpp"

/// Model files: workloads that a person writes in YAML, or that `scale` makes. docs/model-files.md has the format.
namespace fabrisim::model_file {

/// As the power of seconds in it.
enum class Dimension : std::int8_t { rate = -1, plain, time };

/// A formula's result. A size is a plain number of bytes.
struct Quantity {
  double number = 0;
  /// A time is in seconds, and a rate for each second. A 0 may stand for any.
  Dimension dimension = Dimension::plain;
  /// Its factor when each unit of size in it doubles: 2 for `8 B * ranks`, and 1/2 for `ranks / 8 B`.
  double with_sizes = 1;
};

/// The names that a model file has defined, and the formulas over them, by muParser. Numbers may have the units of
/// sizes, times and rates. Errors are InputErrors without a place.
class Formulas : public Pinned {
 public:
  /// One that has been compiled. It sees the present values of the variables, and is valid until the next.
  struct Compiled {
    std::function<Quantity()> evaluate;
    bool depends_on_rank = false;
  };

  Formulas();
  Formulas(const Formulas&) = delete;
  Formulas(Formulas&&) = delete;
  Formulas& operator=(const Formulas&) = delete;
  Formulas& operator=(Formulas&&) = delete;
  ~Formulas() override;

  /// Refuses a name that is taken. The variable keeps its place until it is forgotten.
  double& define(const std::string& name, Quantity value, bool depends_on_rank = false);
  void forget(const std::string& name);
  Compiled compile(const std::string& text);

  /// Whether the text has a number with a unit of time.
  static bool has_time_unit(const std::string& text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fabrisim::model_file
