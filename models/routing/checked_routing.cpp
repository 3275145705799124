#include "models/routing/checked_routing.hpp"

#include "sim/error.hpp"

namespace fabrisim {
namespace {

class CheckedRouting final : public Routing {
 public:
  CheckedRouting(std::unique_ptr<Routing> own, std::string name, const Wiring& wiring)
      : own_(std::move(own)), traits_(own_->traits()), name_(std::move(name)), wiring_(wiring) {}

  [[nodiscard]] RoutingTraits traits() const override { return traits_; }
  [[nodiscard]] bool watches(PortId output) const override { return own_->watches(output); }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    own_->list(crossing, candidates);
    if (const std::string fault = fault_of(crossing, candidates); !fault.empty()) {
      throw InputError("the routing algorithm {} {}, at switch {} for a packet to switch {}", name_, fault,
                       crossing.here, crossing.target);
    }
  }

 private:
  [[nodiscard]] std::string fault_of(const Crossing& crossing, const Candidates& candidates) const {
    if (crossing.packet.hops > std::min(4 * wiring_.switches() + 16, 65'000U))
      return fmt::format("has not arrived after {} hops", crossing.packet.hops);
    if (std::ranges::all_of(candidates, [](const Candidate& way) { return way.role == Role::if_room; }))
      return "lists no candidate that can always be taken";
    if (!crossing.packet.adaptive && candidates.size() > 1) return "lists several candidates, but may not adapt";
    const PortId first = wiring_.first_port(crossing.here);
    for (const Candidate& way : candidates) {
      if (way.port >= wiring_.first_port(crossing.here + 1) - first || !wiring_.joins_switches(first + way.port))
        return fmt::format("lists port {}, which leads to no switch", way.port);
      if (way.channel >= traits_.channels)
        return fmt::format("lists channel {}, but its traits give only {}", way.channel, traits_.channels);
    }
    return "";
  }

  std::unique_ptr<Routing> own_;
  RoutingTraits traits_;
  std::string name_;
  const Wiring& wiring_;
};

}  // namespace

std::unique_ptr<Routing> check_routing(std::unique_ptr<Routing> own, std::string name, const Wiring& wiring) {
  return std::make_unique<CheckedRouting>(std::move(own), std::move(name), wiring);
}

}  // namespace fabrisim
