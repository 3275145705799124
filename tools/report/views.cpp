#include "tools/report/views.hpp"

#include <algorithm>
#include <array>
#include <boost/container/flat_map.hpp>
#include <cmath>
#include <functional>

namespace fabrisim {
namespace {

using Reals = Column::Reals;
constexpr std::size_t most_bins = 128;

/// Sorts ranks into at most `most_bins` bins by what holds them, such as their node. Each bin has `each` consecutive
/// holders.
struct Bins {
  std::vector<std::size_t> of_rank;
  std::vector<std::string> labels;
  std::size_t each;

  Bins(const Reals& holders, const std::function<std::string(double)>& name_of) {
    Reals used = holders;
    std::sort(used.begin(), used.end());
    used.erase(std::unique(used.begin(), used.end()), used.end());
    each = (used.size() + most_bins - 1) / most_bins;
    for (std::size_t first = 0; first < used.size(); first += each) {
      const std::size_t last = std::min(first + each, used.size()) - 1;
      labels.push_back(name_of(used[first]) + (last == first ? "" : " to " + name_of(used[last])));
    }
    for (const double holder : holders)
      of_rank.push_back(static_cast<std::size_t>(std::lower_bound(used.begin(), used.end(), holder) - used.begin()) /
                        each);
  }
};

std::string whole_number(double number) { return fmt::format("{:.0f}", number); }

Bins by_rank(const Sheet& ranks) {
  Reals numbers(ranks.rows());
  for (std::size_t rank = 0; rank < numbers.size(); ++rank) numbers[rank] = static_cast<double>(rank);
  return {numbers, whole_number};
}

/// Rows of: the source's bin, `second` of the row, messages, bytes, and the mean of `switches`.
template <class Second>
Json summed(const Sheet& sheet, const Bins& bins, const std::string& switches, Second second) {
  const Reals sources = sheet.numbers("source");
  const Reals messages = sheet.numbers("messages");
  const Reals bytes = sheet.numbers("bytes");
  const Reals crossed = sheet.numbers(switches);
  std::vector<boost::container::flat_map<std::size_t, std::array<double, 3>>> cells(bins.labels.size());
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    auto& cell = cells[at(bins.of_rank, sources[row])][second(row)];
    cell = {cell[0] + messages[row], cell[1] + bytes[row], cell[2] + crossed[row] * messages[row]};
  }
  Json::array_t rows;
  for (std::size_t source = 0; source < cells.size(); ++source) {
    for (const auto& [column, cell] : cells[source])
      rows.emplace_back(
          Json::array_t{source, column, std::llround(cell[0]), std::llround(cell[1]), rounded(cell[2] / cell[0], 10)});
  }
  return rows;
}

}  // namespace

Json traffic_views(const Stored& run) {
  const auto sheet = [&](std::string_view name) -> const Sheet& { return sheet_named(run.sheets, name); };
  const Reals switches = sheet("ranks").numbers("switch");
  const Reals group_of = sheet("switches").numbers("group");
  Reals groups;
  for (const double id : switches) groups.push_back(at(group_of, id));
  const auto name_in = [&](std::string_view name) {
    return [&names = sheet(name).texts("name")](double id) { return at(names, id); };
  };
  const std::array<std::pair<const char*, Bins>, 4> levels{
      {{"rank", by_rank(sheet("ranks"))},
       {"node", {sheet("ranks").numbers("node"), name_in("nodes")}},
       {"switch", {switches, name_in("switches")}},
       {"group", {groups, whole_number}}}};
  const Reals hops = sheet("hops").numbers("switches");
  const Reals destinations = sheet("traffic").numbers("destination");
  // An object that grows copies all that it holds.
  Json::object_t views;
  views.reserve(levels.size());
  for (const auto& level : levels) {
    const Bins& bins = level.second;
    views[level.first] = {{"labels", bins.labels},
                          {"each", bins.each},
                          {"hops", summed(sheet("hops"), bins, "switches",
                                          [&](std::size_t row) { return static_cast<std::size_t>(hops[row]); })},
                          {"pairs", summed(sheet("traffic"), bins, "mean_switches",
                                           [&](std::size_t row) { return at(bins.of_rank, destinations[row]); })}};
  }
  return views;
}

Json ranks_view(const Stored& run) {
  const Sheet& ranks = sheet_named(run.sheets, "ranks");
  const Bins bins = by_rank(ranks);
  Json view{{"labels", bins.labels}, {"each", bins.each}};
  for (const char* const name : {"compute_s", "recorded_s", "mpi_s", "waiting_s"}) {
    const Reals times = ranks.numbers(name);
    Reals means(bins.labels.size());
    for (std::size_t rank = 0; rank < times.size(); ++rank) {
      const std::size_t bin = bins.of_rank[rank];
      means[bin] += times[rank] / static_cast<double>(std::min(bins.each, times.size() - bin * bins.each));
    }
    view[name] = Json::array_t(means.begin(), means.end());
  }
  return view;
}

}  // namespace fabrisim
