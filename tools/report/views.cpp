#include "tools/report/views.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "sim/error.hpp"

namespace fabrisim {
namespace {

using Reals = Column::Reals;
constexpr std::size_t most_bins = 128;
constexpr std::size_t most_marks = 12'000;

/// A number from the file, as an index.
template <class Items>
const auto& at(const Items& items, double index) {
  const bool is_within = index >= 0 && index < static_cast<double>(items.size());  // false for NaN too
  if (!is_within) throw InputError("the stored result is damaged: it refers to a row that it lacks");
  return items[static_cast<std::size_t>(index)];
}

double rounded(double number, double scale) { return std::round(number * scale) / scale; }

/// Ranks, by runs of the things that hold them.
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
Value summed(const Sheet& sheet, const Bins& bins, const std::string& switches, Second second) {
  const Reals sources = sheet.numbers("source");
  const Reals messages = sheet.numbers("messages");
  const Reals bytes = sheet.numbers("bytes");
  const Reals crossed = sheet.numbers(switches);
  std::map<std::pair<std::size_t, std::size_t>, std::array<double, 3>> cells;
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    auto& cell = cells[{at(bins.of_rank, sources[row]), second(row)}];
    cell = {cell[0] + messages[row], cell[1] + bytes[row], cell[2] + crossed[row] * messages[row]};
  }
  Value::List rows;
  for (const auto& [place, cell] : cells)
    rows.emplace_back(Value::List{place.first, place.second, std::llround(cell[0]), std::llround(cell[1]),
                                  rounded(cell[2] / cell[0], 10)});
  return rows;
}

struct Mark {
  std::size_t busiest = 0;
  std::int64_t links = 0;
};

class FabricMarks {
 public:
  explicit FabricMarks(const Stored& run)
      : links_(sheet_named(run.sheets, "links")),
        xs_(sheet_named(run.sheets, "switches").numbers("x")),
        ys_(sheet_named(run.sheets, "switches").numbers("y")),
        from_(links_.numbers("from_switch")),
        to_(links_.numbers("to_switch")),
        end_xs_(links_.numbers("x")),
        end_ys_(links_.numbers("y")),
        busy_(links_.numbers("busy_s")),
        time_s_(run.summary["time_s"].number()) {
    const Column::Texts& classes = links_.texts("class");
    by_group_ = links_.rows() > most_marks && std::find(classes.begin(), classes.end(), "global") != classes.end();
    if (by_group_) shrink_groups(sheet_named(run.sheets, "switches").numbers("group"));
  }

  [[nodiscard]] Value view() const {
    const auto extent = [](const Reals& all) {
      return all.empty() ? 0 : *std::max_element(all.begin(), all.end()) - *std::min_element(all.begin(), all.end());
    };
    double step = std::max({extent(xs_), extent(ys_), 1.0}) / 4096;
    if (!std::isfinite(step)) throw InputError("the stored result is damaged: a switch has no place");
    std::map<Place, Mark> marks;
    bool coarsened = false;
    for (; !merge_on_grid(step, marks); step *= 1.3) coarsened = true;
    const Reals stalled = links_.numbers("stalled_s");
    Value::List rows;
    for (const auto& [place, mark] : marks) {
      Value::List row;
      for (const double coordinate : place) row.emplace_back(rounded(coordinate * step, 1e4));
      row.insert(row.end(), {share(busy_[mark.busiest]), share(stalled[mark.busiest]), mark.links,
                             links_.texts("from")[mark.busiest] + " -> " + links_.texts("to")[mark.busiest]});
      rows.emplace_back(std::move(row));
    }
    return Object{{"marks", rows}, {"links", links_.rows()}, {"step", coarsened ? step : 0.0}, {"by_group", by_group_}};
  }

 private:
  using Place = std::array<double, 4>;

  [[nodiscard]] double share(double seconds) const {
    return time_s_ > 0 ? rounded(std::min(1.0, seconds / time_s_), 1e6) : 0;
  }

  /// Moves each switch to the middle of its group.
  void shrink_groups(const Reals& groups) {
    std::map<double, std::array<double, 3>> sums;
    for (std::size_t id = 0; id < groups.size(); ++id)
      sums[groups[id]] = {sums[groups[id]][0] + xs_[id], sums[groups[id]][1] + ys_[id], sums[groups[id]][2] + 1};
    for (std::size_t id = 0; id < groups.size(); ++id) {
      const auto [x, y, count] = sums[groups[id]];
      xs_[id] = x / count;
      ys_[id] = y / count;
    }
    for (std::size_t link = 0; link < links_.rows(); ++link) {
      if (from_[link] < 0 || to_[link] < 0) continue;
      end_xs_[link] = (at(xs_, from_[link]) + at(xs_, to_[link])) / 2;
      end_ys_[link] = (at(ys_, from_[link]) + at(ys_, to_[link])) / 2;
    }
  }

  /// A NIC's link is a dot at its switch. Returns false once there are too many marks.
  bool merge_on_grid(double step, std::map<Place, Mark>& marks) const {
    marks.clear();
    for (std::size_t link = 0; link < links_.rows(); ++link) {
      const double home = from_[link] < 0 ? to_[link] : from_[link];
      const bool is_dot = from_[link] < 0 || to_[link] < 0;
      Place place{at(xs_, home), at(ys_, home), is_dot ? at(xs_, home) : end_xs_[link],
                  is_dot ? at(ys_, home) : end_ys_[link]};
      for (double& coordinate : place) coordinate = std::round(coordinate / step) + 0.0;
      Mark& mark = marks[place];
      if (mark.links++ == 0 || busy_[link] > busy_[mark.busiest]) mark.busiest = link;
      if (marks.size() > most_marks) return false;
    }
    return true;
  }

  const Sheet& links_;
  Reals xs_, ys_, from_, to_, end_xs_, end_ys_, busy_;
  double time_s_;
  bool by_group_ = false;
};

}  // namespace

Value traffic_views(const Stored& run) {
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
  Object views;
  for (const auto& level : levels) {
    const Bins& bins = level.second;
    views.push_back(
        {level.first, Object{{"labels", bins.labels},
                             {"each", bins.each},
                             {"hops", summed(sheet("hops"), bins, "switches",
                                             [&](std::size_t row) { return static_cast<std::size_t>(hops[row]); })},
                             {"pairs", summed(sheet("traffic"), bins, "mean_switches",
                                              [&](std::size_t row) { return at(bins.of_rank, destinations[row]); })}}});
  }
  return views;
}

Value fabric_view(const Stored& run) { return FabricMarks(run).view(); }

Value ranks_view(const Stored& run) {
  const Sheet& ranks = sheet_named(run.sheets, "ranks");
  const Bins bins = by_rank(ranks);
  Object view{{"labels", bins.labels}, {"each", bins.each}};
  for (const char* const name : {"compute_s", "recorded_s", "mpi_s", "waiting_s"}) {
    const Reals times = ranks.numbers(name);
    Reals means(bins.labels.size());
    for (std::size_t rank = 0; rank < times.size(); ++rank) {
      const std::size_t bin = bins.of_rank[rank];
      means[bin] += times[rank] / static_cast<double>(std::min(bins.each, times.size() - bin * bins.each));
    }
    view.push_back({name, Value::List(means.begin(), means.end())});
  }
  return view;
}

}  // namespace fabrisim
