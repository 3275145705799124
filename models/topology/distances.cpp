#include "models/topology/distances.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace fabrisim {
namespace {

/// Searches from 64 switches at once, one to a bit.
class Search {
 public:
  explicit Search(const Wiring& wiring) : wiring_(wiring), nics_(wiring.switches()) {
    for (NicId nic = 0; nic < wiring.nics(); ++nic) ++nics_[wiring.switch_of(nic)];
  }

  Distances run() {
    std::vector<SwitchId> sources;
    for (SwitchId id = 0; id < nics_.size(); ++id) {
      if (nics_[id] > 0) sources.push_back(id);
      pairs_ += nics_[id] * (nics_[id] - 1);
    }
    for (std::size_t first = 0; first < sources.size(); first += 64) {
      from(std::span(sources).subspan(first, std::min<std::size_t>(64, sources.size() - first)));
    }
    return {longest_, pairs_ > 0 ? total_ / pairs_ : 0};
  }

 private:
  void from(std::span<const SwitchId> sources) {
    std::vector<std::uint64_t> seen(nics_.size());
    for (std::size_t bit = 0; bit < sources.size(); ++bit) seen[sources[bit]] = std::uint64_t{1} << bit;
    for (std::uint32_t distance = 1;; ++distance) {
      const std::vector<std::uint64_t> before = seen;
      for (PortId port = 0; port < wiring_.ports(); ++port) {
        if (wiring_.joins_switches(port)) seen[wiring_.owner(wiring_.peer(port))] |= before[wiring_.owner(port)];
      }
      if (seen == before) return;
      for (SwitchId id = 0; id < nics_.size(); ++id) {
        if (nics_[id] == 0) continue;
        for (std::uint64_t fresh = seen[id] & ~before[id]; fresh != 0; fresh &= fresh - 1) {
          const double pairs = nics_[id] * nics_[sources[static_cast<std::size_t>(std::countr_zero(fresh))]];
          pairs_ += pairs;
          total_ += pairs * distance;
          longest_ = std::max(longest_, distance);
        }
      }
    }
  }

  const Wiring& wiring_;
  std::vector<double> nics_;
  double pairs_ = 0;
  double total_ = 0;
  std::uint32_t longest_ = 0;
};

}  // namespace

Distances search_distances(const Wiring& wiring) { return Search(wiring).run(); }

}  // namespace fabrisim
