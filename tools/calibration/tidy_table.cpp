#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "sim/text.hpp"
#include "tools/calibration/csv_rows.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

/// Of a ping-pong whose round trips follow each other without a barrier. Pairs come out of step within that many.
constexpr std::uint32_t free_round_trips = 10;

std::map<std::string, std::string> allocations_beside(const std::string& path) {
  std::map<std::string, std::string> nodes;
  const std::filesystem::path file = std::filesystem::path(path).replace_filename("allocations.csv");
  if (!std::filesystem::is_regular_file(file)) return nodes;
  for (CsvRows rows(file); rows.next();) {
    const std::string list = rows.cell("nodes");
    const auto ranges = split(list, " ,");
    nodes[rows.cell("set")] = join({ranges.begin(), ranges.end()}, ",");
  }
  return nodes;
}

std::int64_t whole_number(const CsvRows& rows, std::string_view column, std::int64_t least, std::int64_t most) {
  const double real = to_real(rows.cell(column)).value_or(-1);
  const std::int64_t number = real >= 0 && real < 1e18 && real == std::floor(real) ? std::llround(real) : -1;
  if (number < least || number > most)
    rows.lines().refuse("`{}` is '{:.20}', and not a whole number from {} to {}", column, rows.cell(column), least,
                        most);
  return number;
}

double seconds_in(const CsvRows& rows) {
  static const std::map<std::string, double> units{{"", 1e-6}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto unit = units.find(rows.cell("unit"));
  if (unit == units.end()) rows.lines().refuse("the unit '{:.20}' is none of ns, us, ms and s", rows.cell("unit"));
  const double seconds = to_real(rows.cell("value")).value_or(0) * unit->second;
  if (seconds <= 0 || seconds > 1e6)
    rows.lines().refuse("'{:.20}' is not a time, with a decimal point", rows.cell("value"));
  return seconds;
}

/// Then its sizes are whole buffers.
bool follows_nccl_tests(const CsvRows& rows) { return std::ranges::count(rows.names(), "gpus_per_node") > 0; }

/// Without its version and its changes.
std::string family_of_library(const CsvRows& rows) {
  const std::string library = rows.cell("library");
  return library.substr(0, library.find_first_of("-+"));
}

bool is_row_of_ccl(const CsvRows& rows) { return follows_nccl_tests(rows) || family_of_library(rows).ends_with("ccl"); }

/// What follows each `+` in the library's name.
void note_changes(Curve& curve, const CsvRows& rows) {
  static const std::map<std::string_view, std::vector<std::string>> changes{
      {"own-nic", {"mpi.nic.count=4", "mpi.rendezvous.stripe_above=256 GiB"}},
      {"one-rail", {"mpi.rendezvous.stripe_above=256 GiB"}},
      {"four-rails", {"mpi.nic.count=4"}}};
  const std::string library = rows.cell("library");
  const auto words = split(library, "+");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto found = changes.find(words[i]);
    if (found == changes.end())
      rows.lines().refuse("'+{:.20}' is none of +own-nic, +one-rail and +four-rails", words[i]);
    curve.settings.insert(curve.settings.end(), found->second.begin(), found->second.end());
  }
}

void note_distance(Curve& curve, const CsvRows& rows) {
  const std::string distance = rows.cell("distance");
  if (curve.ranks == 2 && curve.nodes == 1) curve.distance = core_distance_named(distance);
  if (distance == "same-group" || distance == "other-group") curve.crosses_groups = distance == "other-group";
  if (distance == "same-switch" && curve.nodes == 2 && curve.allocation.empty()) curve.switches = 1;
  if (!distance.starts_with("torus-")) return;
  std::vector<std::string> lengths;
  std::vector<std::string> wraps;
  for (const std::string_view length : split(std::string_view(distance).substr(6), "x")) {
    lengths.emplace_back(length);
    wraps.emplace_back(to_integer(length).value_or(0) > 2 ? "true" : "false");
  }
  curve.settings.push_back(fmt::format("topology.dims=[{}]", join(lengths)));
  curve.settings.push_back(fmt::format("topology.wrap=[{}]", join(wraps)));
}

/// Without its points. Nothing for a benchmark that is not modelled.
std::optional<Curve> curve_of(const CsvRows& rows, const std::map<std::string, std::string>& allocations) {
  const std::string benchmark = rows.cell("benchmark");
  const bool is_free = benchmark == "pingpong-free";
  std::optional<Curve> curve = curve_named(is_free ? "pingpong" : benchmark);
  if (!curve) return curve;
  curve->round_trips = is_free ? free_round_trips : 1;
  curve->nodes = static_cast<std::uint32_t>(whole_number(rows, "nodes", 1, 65'536));
  const bool counts_gpus = follows_nccl_tests(rows);
  curve->ranks_per_node = static_cast<std::uint32_t>(
      whole_number(rows, counts_gpus ? "gpus_per_node" : "ranks_per_node", 1, most_measured_ranks / curve->nodes));
  curve->ranks = curve->nodes * curve->ranks_per_node;
  const std::string buffers = rows.cell("buffers");
  if (!buffers.empty() && buffers != "host" && buffers != "gpu")
    rows.lines().refuse("`buffers` is '{:.20}', and not host or gpu", buffers);
  curve->is_of_ccl = is_row_of_ccl(rows);
  curve->on_gpus = buffers == "gpu" || curve->is_of_ccl;
  curve->of_slowest = rows.cell("statistic").ends_with("slowest");
  curve->follows_calls = true;
  curve->names_blocks = curve->pattern == Pattern::collective && curve->collective >= Collective::reduce_scatter;
  const std::string set = rows.cell("set");
  curve->series = set.substr(0, set.find('/'));
  if (const auto nodes = allocations.find(set); nodes != allocations.end()) curve->allocation = nodes->second;
  std::vector<std::string> words{curve->name};
  // An algorithm that was written on top of sends and receives runs as the library's own would.
  if (const std::string algorithm = rows.cell("algorithm");
      !algorithm.empty() && algorithm != "default" && algorithm != "auto") {
    curve->settings.push_back(
        curve->is_of_ccl ? "ccl.algorithms=" + algorithm
                         : fmt::format("mpi.collectives.{}={}", curve->name, algorithm.substr(0, algorithm.find('/'))));
    words.push_back(algorithm);
  }
  note_changes(*curve, rows);
  note_distance(*curve, rows);
  if (curve->on_gpus) words.emplace_back("on GPUs");
  if (curve->distance) words.push_back(rows.cell("distance"));
  curve->name = fmt::format("{}{}{}", join(words, " "), set.empty() ? "" : " in ", set);
  return curve;
}

/// Which rows are of the machine and of its library: NCCL's, or else those of the commonest MPI library. A `set` that
/// has the machine's name is taken alone.
class RowChoice {
 public:
  RowChoice(const std::string& path, const MeasuredSystem& system)
      : machine_(lower(system.machine)), has_ccl_(system.has_ccl) {
    for (CsvRows rows(path); rows.next();) {
      if (rows.cell("set") == machine_ && !machine_.empty()) column_ = "set";
    }
    std::map<std::string, std::map<std::string, int>> libraries;
    for (CsvRows rows(path); rows.next();)
      libraries[rows.cell(column_)][family_of_library(rows)] += is_row_of_ccl(rows) ? 0 : 1;
    if (libraries.size() == 1) machine_ = libraries.begin()->first;
    // A fitted file is named after its base.
    if (!libraries.contains(machine_) && machine_.ends_with("-fitted")) machine_.resize(machine_.size() - 7);
    if (!libraries.empty() && !libraries.contains(machine_)) {
      std::vector<std::string> names;
      names.reserve(libraries.size());
      for (const auto& [name, counts] : libraries) names.push_back(name);
      throw InputError("{}: it has no row of {}, but of {}; choose one in a manifest, with `machine`", path,
                       system.machine, join(names));
    }
    int most = 0;
    for (const auto& [family, count] : libraries[machine_]) {
      if (count > most) std::tie(library_, most) = std::pair(family, count);
    }
  }

  [[nodiscard]] bool is_of_machine(const CsvRows& rows) const { return rows.cell(column_) == machine_; }
  [[nodiscard]] bool is_of_library(const CsvRows& rows) const {
    return is_row_of_ccl(rows) ? has_ccl_ : !has_ccl_ && family_of_library(rows) == library_;
  }

 private:
  std::string machine_;
  bool has_ccl_;
  std::string column_ = "machine";
  std::string library_;
};

}  // namespace

std::optional<CoreDistance> core_distance_named(std::string_view word) {
  using enum CoreDistance;
  static const std::map<std::string_view, CoreDistance> names{{"same-cache", same_cache},
                                                              {"same-numa", same_domain},
                                                              {"other-numa", same_socket},
                                                              {"same-socket", same_domain},
                                                              {"other-socket", other_socket}};
  const auto found = names.find(word);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

bool is_tidy_table(const std::string& path) {
  const CsvRows rows(path);
  return std::ranges::count(rows.names(), "benchmark") + std::ranges::count(rows.names(), "ranks_per_node") > 0;
}

std::vector<Curve> read_tidy_table(const std::string& path, const MeasuredSystem& system, const Warn& warn) {
  const std::vector<std::string> names = CsvRows(path).names();
  const bool counts_gpus = follows_nccl_tests(CsvRows(path));
  for (const char* const column :
       {"benchmark", "nodes", counts_gpus ? "gpus_per_node" : "ranks_per_node", "bytes", "value"}) {
    if (std::ranges::count(names, column) != 1)
      throw InputError("{}: a tidy table needs one column named `{}`, but this has {}", path, column, join(names));
  }
  const RowChoice choice(path, system);
  const std::map<std::string, std::string> allocations = allocations_beside(path);
  std::vector<Curve> curves;
  std::map<std::string, std::size_t> places;
  std::set<std::string> left_out;
  for (CsvRows rows(path); rows.next();) {
    if (!choice.is_of_machine(rows)) continue;
    std::optional<Curve> curve = choice.is_of_library(rows) ? curve_of(rows, allocations) : std::nullopt;
    if (!curve) {
      left_out.insert(rows.cell(choice.is_of_library(rows) ? "benchmark" : "library"));
      continue;
    }
    const std::string key =
        fmt::format("{} {} {} {} {} {} {}", curve->name, curve->nodes, curve->ranks, curve->of_slowest,
                    curve->round_trips, rows.cell("distance"), join(curve->settings));
    const auto [place, is_new] = places.try_emplace(key, curves.size());
    if (is_new) curves.push_back(std::move(*curve));
    const Bytes bytes(whole_number(rows, "bytes", 0, size_limit.count()));
    if (counts_gpus) {
      add_nccl_tests_point(curves[place->second], bytes, seconds_in(rows));
    } else if (!curves[place->second].points.emplace(bytes, seconds_in(rows)).second) {
      rows.lines().refuse("the size {} is given twice; give each job a `set` of its own", bytes.count());
    }
  }
  if (!left_out.empty())
    warn(fmt::format("{}: the rows of {} are not of this library, or not modelled, and are left out", path,
                     join({left_out.begin(), left_out.end()})));
  return curves;
}

}  // namespace fabrisim
