#include "models/routing/algorithms.hpp"
#include "models/topology/direct_network.hpp"

namespace fabrisim {
namespace {

/// Routing on a HyperX or a Slim Fly. Each hop takes the next virtual channel, so no packet ever waits for an earlier
/// one (Gopal, 1985). A fixed route takes a hashed shortest path. An adaptive one takes the least loaded, and as in
/// UGAL its first switch may send it through another neighbour.
class DirectRoutes final : public Routing {
 public:
  DirectRoutes(const Topology& topology, bool adapts)
      : network_(dynamic_cast<const DirectNetwork&>(topology)), adapts_(adapts) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = network_.diameter() + (adapts_ ? 1 : 0), .adapts = adapts_, .detours = adapts_};
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    constexpr int detours_tried = 2;
    thread_local DirectNetwork::Ports ports;
    ports.clear();
    network_.ways_to(crossing.here, crossing.target, ports);
    const auto channel = static_cast<std::uint8_t>(crossing.packet.hops - 1);
    if (!crossing.packet.adaptive) {
      candidates.add({ports[crossing.pick(ports.size())], channel});
      return;
    }
    const std::uint32_t distance = network_.distance(crossing.here, crossing.target);
    for (const std::uint32_t port : ports)
      candidates.add({port, channel, Role::direct, static_cast<std::uint16_t>(distance)});
    for (int detour = 0; channel == 0 && detour < detours_tried; ++detour) {
      const std::uint32_t port = crossing.pick(network_.degree());
      const std::uint32_t length = 1 + network_.distance(network_.neighbour(crossing.here, port), crossing.target);
      if (length > distance) candidates.add({port, channel, Role::detour, static_cast<std::uint16_t>(length)});
    }
  }

 private:
  const DirectNetwork& network_;
  bool adapts_;
};

}  // namespace

std::unique_ptr<Routing> make_direct_minimal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DirectRoutes>(topology, false);
}

std::unique_ptr<Routing> make_direct_ugal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DirectRoutes>(topology, true);
}

}  // namespace fabrisim
