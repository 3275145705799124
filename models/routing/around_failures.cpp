#include "models/routing/around_failures.hpp"

#include <algorithm>

#include "models/routing/shortest_paths.hpp"

namespace fabrisim {
namespace {

class AroundFailures final : public Routing {
 public:
  AroundFailures(std::shared_ptr<const Routing> own, const Wiring& wiring, FailedLinks failed)
      : own_(std::move(own)), own_traits_(own_->traits()), wiring_(wiring), paths_(wiring, std::move(failed)) {}

  [[nodiscard]] RoutingTraits traits() const override {
    RoutingTraits traits = own_traits_;
    traits.channels += ShortestPaths::channels;
    return traits;
  }

  [[nodiscard]] bool watches(PortId output) const override { return own_->watches(output); }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    Candidate repair{.channel = static_cast<std::uint8_t>(own_traits_.channels), .route = diverted};
    if ((crossing.packet.route & diverted) != 0) {
      paths_.list(crossing, Leg::of(crossing.packet.route), repair, candidates);
      return;
    }
    own_->list(crossing, candidates);
    repair.role = candidates.front().role;
    repair.weight = candidates.front().weight;
    candidates.erase_if([&](const Candidate& candidate) { return !is_usable(crossing, candidate); });
    const auto replaces_first = [&](const Candidate& candidate) { return candidate.role == repair.role; };
    if (std::none_of(candidates.begin(), candidates.end(), replaces_first))
      paths_.list(crossing, {}, repair, candidates);
  }

 private:
  static constexpr std::uint32_t diverted = 1U << 31U;

  [[nodiscard]] bool is_usable(const Crossing& crossing, const Candidate& candidate) const {
    const PortId port = wiring_.first_port(crossing.here) + candidate.port;
    if (paths_.has_failed(port)) return false;
    const SwitchId there = wiring_.owner(wiring_.peer(port));
    return !own_traits_.looks_ahead ||
           paths_.distance(there, crossing.target) < paths_.distance(crossing.here, crossing.target);
  }

  std::shared_ptr<const Routing> own_;
  RoutingTraits own_traits_;
  const Wiring& wiring_;
  ShortestPaths paths_;
};

}  // namespace

std::unique_ptr<Routing> route_around_failures(std::shared_ptr<const Routing> own, const Wiring& wiring,
                                               FailedLinks failed) {
  return std::make_unique<AroundFailures>(std::move(own), wiring, std::move(failed));
}

}  // namespace fabrisim
