#include "models/routing/algorithms.hpp"
#include "models/routing/torus_steps.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Blue Gene/Q's zones, by their numbers. A zone is the dimensions that are open to an adaptive packet.
enum class Zone : std::uint8_t { longest, any, in_order, in_order_or_last, none };

/// Chooses a packet's zone by how far it has to go.
class Zones {
 public:
  Zones(const Torus& torus, Settings& settings) : torus_(torus) {
    const auto [usual, band, in_band, along_line] = zone_parameters();
    const auto zone = [&](const Parameter& key) { return static_cast<Zone>(settings.count(key, {0, 4})); };
    usual_ = zone(usual);
    if (settings.has(along_line)) along_line_ = zone(along_line);
    in_band_ = settings.has(in_band) ? zone(in_band) : usual_;
    if (settings.has(band) && !settings.has(in_band))
      settings.warn(
          fmt::format("{}: {} has no effect without {}", settings.values().at(band.key).place, band.key, in_band.key));
    const std::string text = settings.has(band) ? settings.text(band) : "1.5:3.5";
    const auto ends = split(text, ":");
    if (ends.size() != 2 || !to_real(ends[0]) || !to_real(ends[1]))
      settings.refuse(band.key, "write it as LOW:HIGH, such as 1.5:3.5");
    band_ = {to_real(ends[0]).value_or(0), to_real(ends[1]).value_or(0)};
  }

  /// Flexibility is the hops in each dimension but the last, as a share of half its length, summed.
  [[nodiscard]] Zone of(SwitchId source, SwitchId target) const {
    if (!along_line_ && in_band_ == usual_) return usual_;
    double flexibility = 0;
    int differing = 0;
    for (std::size_t d = 0; d < torus_.dimensions().size(); ++d) {
      const auto [length, wraps] = torus_.dimensions()[d];
      const auto straight =
          static_cast<std::uint32_t>(std::abs(torus_.coordinates(source)[d] - torus_.coordinates(target)[d]));
      differing += straight > 0 ? 1 : 0;
      if (d + 1 < torus_.dimensions().size())
        flexibility += 2.0 * (wraps ? std::min(straight, length - straight) : straight) / length;
    }
    if (along_line_ && differing <= 1) return *along_line_;
    return flexibility > band_.least && flexibility < band_.most ? in_band_ : usual_;
  }

 private:
  const Torus& torus_;
  Zone usual_{};
  Zone in_band_{};
  std::optional<Zone> along_line_;
  Range<double> band_{};
};

/// Minimal adaptive routing on a torus, by Duato's protocol (1993), with the zones of Blue Gene/Q (Chen et al., 2012).
/// A packet may take any direction of its zone that brings it nearer, on a third channel, if the next buffer has room.
/// Otherwise it waits on the escape channels, which follow dimension order and cannot deadlock. It never detours.
class MinimalAdaptive final : public Routing {
 public:
  MinimalAdaptive(const Torus& torus, Settings& settings)
      : torus_(torus), order_(torus, settings), zones_(torus, settings) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = 3, .adapts = true, .reserves = true, .bubble = order_.bubble()};
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    candidates.add(order_.step(crossing));
    if (!crossing.packet.adaptive) return;
    const Zone zone = zones_.of(torus_.wiring().switch_of(crossing.packet.source), crossing.target);
    if (zone == Zone::none) return;
    candidates.back().role = Role::escape;
    const auto from = torus_.coordinates(crossing.here);
    const auto to = torus_.coordinates(crossing.target);
    const auto& dimensions = torus_.dimensions();
    std::uint32_t longest = 0;
    for (std::size_t d = 0; zone == Zone::longest && d < from.size(); ++d) {
      if (from[d] != to[d]) longest = std::max(longest, reach(dimensions[d]));
    }
    bool first = true;
    for (const std::size_t d : order_.order()) {
      if (from[d] == to[d]) continue;
      const bool in_turn = std::exchange(first, false) || (zone == Zone::in_order_or_last && d + 1 == from.size());
      if (zone == Zone::longest ? reach(dimensions[d]) != longest : zone != Zone::any && !in_turn) continue;
      const Heading way = heading(dimensions[d], from[d], to[d]);
      if (way.plus) candidates.add({.port = torus_.port(d, true), .channel = 2, .role = Role::if_room});
      if (way.minus) candidates.add({.port = torus_.port(d, false), .channel = 2, .role = Role::if_room});
    }
  }

 private:
  const Torus& torus_;
  DimensionOrder order_;
  Zones zones_;
};

}  // namespace

std::unique_ptr<Routing> make_minimal_adaptive(const Topology& topology, Settings& settings) {
  return std::make_unique<MinimalAdaptive>(dynamic_cast<const Torus&>(topology), settings);
}

}  // namespace fabrisim
