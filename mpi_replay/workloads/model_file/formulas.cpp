#include "mpi_replay/workloads/model_file/formulas.hpp"

#include <muParser.h>

#include <cmath>
#include <map>
#include <regex>

#include "mpi_replay/workloads/generators.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim::model_file {
namespace {

const std::regex& number_with_unit() {
  static const std::string number = R"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)";
  static const std::regex pattern(
      R"((^|[^\w.])()" + number + "/)?(" + number +
      R"()(?: |\xC2\xA0|\xE2\x80\xAF)*((?![eE][-+]?\d)[A-Za-z\xC2\xB5\xCE\xBC]+(?:/s\b)?))");
  return pattern;
}

std::optional<Time> unit_of_time(const std::string& unit) {
  try {
    return parse_time("1 " + unit);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// That of a time or a rate includes the variable `s`, and that of a size `_byte`.
std::string factor_for(const std::string& unit) {
  if (const std::optional<Time> time = unit_of_time(unit)) return fmt::format("{}*s", to_seconds(*time));
  if (!unit.ends_with("/s") && !unit.ends_with("ps")) return fmt::format("{}*_byte", parse_bytes("1 " + unit).count());
  if (const std::optional<Time> time = unit_of_time(unit.substr(0, unit.size() - 2)))
    return fmt::format("{}", to_seconds(*time));
  const bool is_of_data = lower(unit).find('b') != std::string::npos;
  return fmt::format("{}/s", is_of_data ? parse_bandwidth("1 " + unit).bytes_per_s : parse_rate("1 " + unit).per_s);
}

/// Each unit becomes a factor. A fraction without spaces is one number, as in `1/2 MiB`, but not in `2^20/4 KiB`.
std::string without_units(std::string text) {
  std::string plain;
  for (std::smatch found; std::regex_search(text, found, number_with_unit()); text = found.suffix()) {
    const bool is_bound = found[1] == "^" || found[1] == "/";
    plain += fmt::format("{}{}{}{}*{})", found.prefix().str(), found.str(1),
                         is_bound ? found.str(2) + "(" : "(" + found.str(2), found.str(3), factor_for(found[4]));
  }
  return plain + text;
}

/// A result that misses a whole number only by rounding, as 64^(1/3) does, would mislead `floor`, `%` and `==`.
double exact(double number) {
  return std::abs(number - std::round(number)) <= 1e-14 * std::abs(number) ? std::round(number) : number;
}

template <class Operator>
double exactly(double a, double b) {
  return exact(static_cast<double>(Operator()(a, b)));
}

/// In place of muParser's own, which cannot be changed one by one.
void define_operators(mu::Parser& parser) {
  parser.EnableBuiltInOprt(false);
  parser.DefineOprt(
      "||", +[](double a, double b) { return a != 0 || b != 0 ? 1.0 : 0.0; }, mu::prLOR);
  parser.DefineOprt(
      "&&", +[](double a, double b) { return a != 0 && b != 0 ? 1.0 : 0.0; }, mu::prLAND);
  parser.DefineOprt("==", exactly<std::equal_to<>>, mu::prCMP);
  parser.DefineOprt("!=", exactly<std::not_equal_to<>>, mu::prCMP);
  parser.DefineOprt("<", exactly<std::less<>>, mu::prCMP);
  parser.DefineOprt("<=", exactly<std::less_equal<>>, mu::prCMP);
  parser.DefineOprt(">", exactly<std::greater<>>, mu::prCMP);
  parser.DefineOprt(">=", exactly<std::greater_equal<>>, mu::prCMP);
  parser.DefineOprt("+", exactly<std::plus<>>, mu::prADD_SUB);
  parser.DefineOprt("-", exactly<std::minus<>>, mu::prADD_SUB);
  parser.DefineOprt("*", exactly<std::multiplies<>>, mu::prMUL_DIV);
  parser.DefineOprt("/", exactly<std::divides<>>, mu::prMUL_DIV);
  const auto power = [](double a, double b) { return exact(std::pow(a, b)); };
  parser.DefineOprt("^", +power, mu::prPOW, mu::oaRIGHT);
  // Unlike C's, it is never negative, so that it wraps a rank.
  const auto remainder = [](double a, double b) { return a - exact(b * std::floor(exact(a / b))); };
  parser.DefineOprt("%", +remainder, mu::prMUL_DIV);
}

double side_of_grid(double ranks, double axes, double which) {
  const bool is_in_range = ranks >= 1 && ranks <= rank_limit && which >= 1 && which <= axes && axes <= 8;
  if (!is_in_range)
    throw InputError("side(N, AXES, I) needs N from 1 to {}, and I from 1 to AXES, which is at most 8", rank_limit);
  // A formula may be evaluated for each of a million ranks.
  thread_local std::map<std::pair<std::uint32_t, std::size_t>, std::vector<std::uint32_t>> known;
  const auto [entry, is_new] = known.try_emplace({std::lround(ranks), std::lround(axes)});
  if (is_new) entry->second = near_cube(entry->first.first, entry->first.second);
  return entry->second[static_cast<std::size_t>(std::lround(which) - 1)];
}

}  // namespace

struct Formulas::State {
  struct Variable {
    double value = 0;
    Dimension dimension = Dimension::plain;
    bool depends_on_rank = false;
    double with_sizes = 1;
  };

  /// As in Quantity. With a sum or a condition the factor may be any, and only an exact half counts as a half.
  double with_sizes(double number, const std::vector<Variable*>& sizes) const {
    if (sizes.empty()) return 1;
    for (Variable* const own : sizes) own->value *= own->with_sizes;
    const double ratio = parser.Eval() / number;
    for (Variable* const own : sizes) own->value /= own->with_sizes;
    return std::abs(ratio - 0.5) <= 1e-9 ? 0.5 : ratio > 1 ? 2 : 1;
  }

  /// When every time in it doubles and every rate halves, a time doubles, a rate halves and a plain number stays.
  Quantity evaluate(const std::string& text, const std::vector<Variable*>& times,
                    const std::vector<Variable*>& sizes) const {
    const double number = parser.Eval();
    if (!std::isfinite(number)) throw InputError("`{}` has no finite value", text);
    if (number == 0) return {number};
    if (times.empty()) return {number, Dimension::plain, with_sizes(number, sizes)};
    for (Variable* const own : times) own->value = std::ldexp(own->value, static_cast<int>(own->dimension));
    const double ratio = parser.Eval() / number;
    for (Variable* const own : times) own->value = std::ldexp(own->value, -static_cast<int>(own->dimension));
    for (const Dimension dimension : {Dimension::rate, Dimension::plain, Dimension::time}) {
      if (std::abs(ratio - std::ldexp(1, static_cast<int>(dimension))) <= 1e-9) return {number, dimension};
    }
    throw InputError("`{}` mixes times, rates and plain numbers; give each time and rate its unit", text);
  }

  mu::Parser parser;
  std::map<std::string, Variable> variables;
};

Formulas::Formulas() : state_(std::make_unique<State>()) {
  mu::Parser& parser = state_->parser;
  parser.ClearFun();
  parser.ClearConst();
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  for (const auto& [name, function] : std::to_array<std::pair<const char*, Unary>>({{"abs", std::fabs},
                                                                                    {"ceil", std::ceil},
                                                                                    {"floor", std::floor},
                                                                                    {"log2", std::log2},
                                                                                    {"round", std::round},
                                                                                    {"sqrt", std::sqrt}}))
    parser.DefineFun(name, function);
  parser.DefineFun("min", Binary{std::fmin});
  parser.DefineFun("max", Binary{std::fmax});
  parser.DefineFun("side", side_of_grid, false);
  define_operators(parser);
  // A file cannot define a name that starts like this.
  parser.DefineVar("_byte", &(state_->variables["_byte"] = {.value = 1, .with_sizes = 2}).value);
  define("s", {1, Dimension::time});
  define("true", {1});
  define("false", {0});
}

Formulas::~Formulas() = default;

double& Formulas::define(const std::string& name, Quantity value, bool depends_on_rank) {
  static const std::regex word("[a-z][a-z0-9_]{0,63}");
  if (name.size() > 64 || !std::regex_match(name, word))
    throw InputError("the name '{}' must be a letter and up to 63 more letters, digits or _", name);
  if (state_->variables.contains(name) || state_->parser.GetFunDef().contains(name))
    throw InputError("the name {} is taken; choose another", name);
  double& variable =
      (state_->variables[name] = {value.number, value.dimension, depends_on_rank, value.with_sizes}).value;
  state_->parser.DefineVar(name, &variable);
  return variable;
}

void Formulas::forget(const std::string& name) {
  state_->parser.RemoveVar(name);
  state_->variables.erase(name);
}

Formulas::Compiled Formulas::compile(const std::string& text) {
  static const std::regex assignment("(^|[^=!<>])=($|[^=])");
  if (text.size() > 1000) throw InputError("a formula is past the limit of 1,000 characters");
  if (trim(text).empty()) throw InputError("it has no value");
  if (std::regex_search(text, assignment)) throw InputError("`{}` has a single =; compare with ==", text);
  Compiled compiled;
  std::vector<State::Variable*> times;
  std::vector<State::Variable*> sizes;
  try {
    state_->parser.SetExpr(lower(without_units(text)));
    for (const auto& [name, place] : state_->parser.GetUsedVar()) {
      const auto found = state_->variables.find(name);
      if (found == state_->variables.end()) {
        std::vector<std::string> known;
        for (const auto& [other, variable] : state_->variables) {
          if (other != "true" && other != "false" && other != "_byte") known.push_back(other);
        }
        throw InputError("`{}` uses {}, which is not defined above; the nearest name is {}", text, name,
                         nearest(name, known));
      }
      if (found->second.dimension != Dimension::plain) times.push_back(&found->second);
      if (found->second.with_sizes != 1) sizes.push_back(&found->second);
      compiled.depends_on_rank = compiled.depends_on_rank || found->second.depends_on_rank;
    }
    state_->parser.Eval();
  } catch (const mu::ParserError& error) {
    throw InputError("`{}` is no formula: {}", text, error.GetMsg().substr(0, error.GetMsg().find(" at position")));
  }
  if (state_->parser.GetNumResults() != 1)
    throw InputError("the comma in `{}` is ambiguous; use a decimal point and no thousands separator", text);
  compiled.evaluate = [this, text, times, sizes] { return state_->evaluate(text, times, sizes); };
  return compiled;
}

bool Formulas::has_time_unit(const std::string& text) {
  std::smatch found;
  return text.size() <= 1000 && std::regex_search(text, found, number_with_unit()) && unit_of_time(found[4]);
}

}  // namespace fabrisim::model_file
