#include "models/critical_path.hpp"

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

Contributors Path::contributors() const {
  if (!contributors_) return {};
  Path settled = *this;
  settled.relabel(0);
  return *settled.contributors_;
}

}  // namespace fabrisim
