#include "tools/report/fabric_view.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "tools/report/views.hpp"

namespace fabrisim {
namespace {

class FabricMarks {
 public:
  explicit FabricMarks(const Stored& run)
      : sheets_(run.sheets),
        links_(sheet_named(sheets_, "links")),
        classes_(links_.texts("class")),
        xs_(sheet_named(sheets_, "switches").numbers("x")),
        ys_(sheet_named(sheets_, "switches").numbers("y")),
        from_(links_.numbers("from_switch")),
        to_(links_.numbers("to_switch")),
        end_xs_(links_.numbers("x")),
        end_ys_(links_.numbers("y")),
        busy_(links_.numbers("busy_s")),
        stalled_(links_.numbers("stalled_s")),
        time_s_(json_number(run.summary, "time_s")),
        by_group_(links_.rows() > most_marks &&
                  std::find(classes_.begin(), classes_.end(), "global") != classes_.end()) {
    if (by_group_) shrink_groups(sheet_named(sheets_, "switches").numbers("group"));
    const auto extent = [](const Column::Reals& all) {
      return all.empty() ? 0 : *std::max_element(all.begin(), all.end()) - *std::min_element(all.begin(), all.end());
    };
    for (step_ = std::max({extent(xs_), extent(ys_), 1.0}) / 4096; !merge_on_grid(); step_ *= 1.3) coarsened_ = true;
  }

  [[nodiscard]] Json view() const {
    Json::array_t rows;
    for (const auto& [key, mark] : marks_) {
      Json::array_t row = coordinates_of(key.first);
      const bool stalls_elsewhere = mark.most_stalled != mark.busiest && stalled_[mark.most_stalled] > 0;
      row.insert(row.end(), {share(busy_[mark.busiest]), share(stalled_[mark.most_stalled]), mark.links, key.second,
                             name_of(mark.busiest), stalls_elsewhere ? name_of(mark.most_stalled) : ""});
      rows.emplace_back(std::move(row));
    }
    return Json{{"links", links_.rows()},
                {"step", coarsened_ ? step_ : 0.0},
                {"by_group", by_group_},
                {"leading", leading_links()},
                {"marks", std::move(rows)}};
  }

 private:
  static constexpr std::size_t most_marks = 12'000;
  static constexpr std::ptrdiff_t most_leading = 5;

  /// Both ends, in steps of the grid.
  using Place = std::array<double, 4>;

  struct Mark {
    std::size_t busiest = 0;
    std::size_t most_stalled = 0;
    std::int64_t links = 0;
  };

  /// A time as a share of the run, to six significant digits: a link that was used must not read 0.
  [[nodiscard]] double share(double seconds) const {
    const double exact = time_s_ > 0 ? std::min(1.0, seconds / time_s_) : 0;
    return exact > 0 ? rounded(exact, std::pow(10, 5 - std::floor(std::log10(exact)))) : 0;
  }

  [[nodiscard]] std::string name_of(std::size_t link) const {
    return links_.texts("from")[link] + " -> " + links_.texts("to")[link];
  }

  /// Moves each switch to the middle of its group.
  void shrink_groups(const Column::Reals& groups) {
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

  /// A NIC's link is a dot at its switch.
  [[nodiscard]] Place place_of(std::size_t link) const {
    const double home = from_[link] < 0 ? to_[link] : from_[link];
    const bool is_dot = from_[link] < 0 || to_[link] < 0;
    Place place{at(xs_, home), at(ys_, home), is_dot ? at(xs_, home) : end_xs_[link],
                is_dot ? at(ys_, home) : end_ys_[link]};
    for (double& coordinate : place) coordinate = std::round(coordinate / step_) + 0.0;
    return place;
  }

  [[nodiscard]] Json::array_t coordinates_of(const Place& place) const {
    Json::array_t all;
    for (const double coordinate : place) all.emplace_back(rounded(coordinate * step_, 1e4));
    return all;
  }

  /// Links of different classes stay apart. Returns false once there are too many marks.
  bool merge_on_grid() {
    if (!std::isfinite(step_)) throw InputError("the stored result is damaged: its links have no places");
    marks_.clear();
    auto latest = marks_.end();
    for (std::size_t link = 0; link < links_.rows(); ++link) {
      // A switch's links often share a mark.
      latest = marks_.try_emplace(latest, {place_of(link), classes_[link]}, Mark{link, link});
      Mark& mark = latest->second;
      ++mark.links;
      if (busy_[link] > busy_[mark.busiest]) mark.busiest = link;
      if (stalled_[link] > stalled_[mark.most_stalled]) mark.most_stalled = link;
      if (marks_.size() > most_marks) return false;
    }
    return true;
  }

  /// The link's rows of /link_timeline, by column. Older results lack that table.
  [[nodiscard]] Json timeline_of(std::size_t link) const {
    const auto sheet =
        std::find_if(sheets_.begin(), sheets_.end(), [](const Sheet& one) { return one.name == "link_timeline"; });
    Json columns = Json::object();
    const Column::Reals owners = sheet == sheets_.end() ? Column::Reals() : sheet->numbers("link");
    for (const char* const name : {"start_s", "length_s", "busy_share", "stalled_share"}) {
      const Column::Reals all = owners.empty() ? Column::Reals() : sheet->numbers(name);
      Json::array_t own;
      for (std::size_t row = 0; row < owners.size(); ++row) {
        if (owners[row] == static_cast<double>(link)) own.emplace_back(all[row]);
      }
      columns[name] = own;
    }
    return columns;
  }

  /// The busiest, and then those of the most stalled that are not among them.
  [[nodiscard]] Json::array_t leading_links() const {
    std::vector<std::size_t> chosen;
    for (const Column::Reals* const times : {&busy_, &stalled_}) {
      std::vector<std::size_t> order(links_.rows());
      std::iota(order.begin(), order.end(), 0);
      std::erase_if(order, [&](std::size_t link) { return !((*times)[link] > 0); });
      const auto end = order.begin() + std::min(std::ssize(order), most_leading);
      std::partial_sort(order.begin(), end, order.end(), [&](std::size_t a, std::size_t b) {
        return std::pair((*times)[b], a) < std::pair((*times)[a], b);
      });
      for (auto link = order.begin(); link != end; ++link) {
        if (std::find(chosen.begin(), chosen.end(), *link) == chosen.end()) chosen.push_back(*link);
      }
    }
    const Column::Reals own = links_.numbers("bytes");
    const Column::Reals others = links_.numbers("neighbours_bytes");
    Json::array_t rows;
    for (const std::size_t link : chosen) {
      rows.push_back({{"name", name_of(link)},
                      {"class", classes_[link]},
                      {"place", coordinates_of(place_of(link))},
                      {"bytes", own[link]},
                      {"neighbours_bytes", others[link]},
                      {"busy_share", share(busy_[link])},
                      {"stalled_share", share(stalled_[link])},
                      {"timeline", timeline_of(link)}});
    }
    return rows;
  }

  const std::vector<Sheet>& sheets_;
  const Sheet& links_;
  const Column::Texts& classes_;
  Column::Reals xs_, ys_, from_, to_, end_xs_, end_ys_, busy_, stalled_;
  double time_s_;
  bool by_group_;
  double step_ = 0;
  bool coarsened_ = false;
  /// By place and class.
  std::map<std::pair<Place, std::string_view>, Mark> marks_;
};

}  // namespace

Json fabric_view(const Stored& run) { return FabricMarks(run).view(); }

}  // namespace fabrisim
