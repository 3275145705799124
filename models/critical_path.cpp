#include "models/critical_path.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fabrisim {

Path Path::detailed() {
  Path path;
  path.own();
  return path;
}

Time Path::not_computing() const { return std::accumulate(spent_.begin(), spent_.end(), Time()); }

Contributors& Path::own() {
  if (contributors_.use_count() != 1)
    contributors_ = std::make_shared<Contributors>(contributors_ ? *contributors_ : Contributors());
  return *contributors_;
}

void Path::relabel(std::uint32_t work) {
  Contributors& kept = own();
  const Time spent = not_computing();
  if (spent > kept.labelled_from) kept.labels.add(kept.label, spent - kept.labelled_from);
  kept.label = work;
  kept.labelled_from = spent;
}

Path Path::like(const Path& earlier, const Path& later, Time length) {
  // The two may be different chains, so a cause can have less in the later one.
  const auto growth = [](Time from, Time to) { return std::max(Time(), to - from).real(); };
  double total = 0;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    total += growth(earlier.spent(static_cast<Cause>(cause)), later.spent(static_cast<Cause>(cause)));
  const auto scaled = [&](Time from, Time to) {
    return Time(static_cast<std::int64_t>(growth(from, to) / std::max(total, 1.0) * length.real()));
  };
  Path path;
  for (std::size_t cause = 0; cause < path.spent_.size(); ++cause) {
    path.add(static_cast<Cause>(cause),
             std::min(scaled(earlier.spent_[cause], later.spent_[cause]), length - path.end_));
  }
  // What rounding leaves goes to the largest cause, since a run without computing must show none.
  if (later.spent(Cause::compute) <= earlier.spent(Cause::compute))
    *std::ranges::max_element(path.spent_) += length - path.end_;
  path.end_ = length;
  if (!later.keeps_contributors()) return path;
  const auto add_growth = [&](const auto& before, const auto& after, auto& into) {
    const std::vector<Contribution> known = before.all();
    for (const auto& [key, time] : after.all()) {
      const auto found = std::ranges::find(known, key, &Contribution::key);
      if (const Time added = scaled(found == known.end() ? Time() : found->time, time); !added.zero())
        into.add(key, added);
    }
  };
  const Contributors before = earlier.contributors();
  const Contributors after = later.contributors();
  add_growth(before.labels, after.labels, path.own().labels);
  add_growth(before.links, after.links, path.own().links);
  return path;
}

void Path::append(const Path& other) {
  for (std::size_t cause = 0; cause < spent_.size(); ++cause) spent_[cause] += other.spent_[cause];
  end_ += other.end_;
  if (!contributors_ || !other.contributors_) return;
  Contributors& kept = own();
  kept.labelled_from += other.not_computing();
  for (const auto& [key, time] : other.contributors_->labels.all()) kept.labels.add(key, time);
  for (const auto& [key, time] : other.contributors_->links.all()) kept.links.add(key, time);
}

Contributors Path::contributors() const {
  if (!contributors_) return {};
  Path settled = *this;
  settled.relabel(0);
  return *settled.contributors_;
}

}  // namespace fabrisim
