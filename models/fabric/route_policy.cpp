#include "models/fabric/route_policy.hpp"

#include <cmath>
#include <limits>

namespace fabrisim {

RoutePolicy::RoutePolicy(const Machine& machine, const Links& links, const Trains& trains, const Engine& engine)
    : wiring_(machine.wiring()),
      links_(links),
      trains_(trains),
      engine_(engine),
      spec_(machine.steering),
      bias_(std::llround(spec_.bias * machine.packet.full().real())) {}

void RoutePolicy::accept_feedback(const Event& event, const Credit& credit) {
  const SwitchId here = event.unit;
  if (credit.backlog > 0) {
    make_room(feedback_, [&](const Feedback& feedback) {
      return is_forgotten(feedback.received, spec_.feedback_lifetime, event.time);
    });
    feedback_[pack(here, credit.exit)] = {Bytes(credit.backlog), dated(event.time, spec_.feedback_lifetime)};
  } else {
    feedback_.erase(pack(here, credit.exit));
  }
}

Bytes RoutePolicy::remote_backlog(SwitchId here, PortId port) const {
  if (feedback_.empty()) return {};
  const auto found = feedback_.find(pack(here, port));
  return found != feedback_.end() && engine_.now() < found->second.received + spec_.feedback_lifetime
             ? found->second.backlog
             : Bytes();
}

std::pair<Candidate&, bool> RoutePolicy::path_of_flow(const Crossing& crossing) {
  make_room(flows_, [&](const FlowPath& flow) { return is_forgotten(flow.used, spec_.flow_gap, engine_.now()); });
  const auto [found, fresh] = flows_.try_emplace(flow_key(crossing));
  const Time last_used = std::exchange(found.value().used, dated(engine_.now(), spec_.flow_gap));
  return {found.value().way, fresh || engine_.now() - last_used >= spec_.flow_gap};
}

const Candidate& RoutePolicy::pick(const Crossing& crossing, const Candidates& candidates,
                                   std::uint32_t first_channel) const {
  const PortId first_port = wiring_.first_port(crossing.here);
  const auto count = static_cast<std::uint32_t>(candidates.size());
  // The cost, above the candidate's turn from a random start: the least of these is found without a branch.
  constexpr unsigned turn_bits = 20;
  constexpr std::uint64_t last_resort = (std::uint64_t{1} << (64 - turn_bits)) - 2;
  const std::uint32_t start = crossing.random.below(count);
  std::uint32_t turn = count - start;
  std::uint64_t least = ~std::uint64_t{0};
  for (const Candidate& candidate : candidates) {
    const Output& output = links_.output(first_port + candidate.port);
    auto cost = static_cast<std::uint64_t>(output.load.count());
    if (candidate.beyond != no_port)
      cost += static_cast<std::uint64_t>(remote_backlog(crossing.here, candidate.beyond).count());
    if (candidate.role == Role::detour) {
      // The first way is direct. If it streams freely it has a round trip's bytes outstanding, which is no reason to
      // leave it.
      const Bytes penalty = bias_ + links_.in_flight(links_.output(first_port + candidates.front().port));
      cost += static_cast<std::uint64_t>(penalty.count());
    }
    cost = std::min(cost * candidate.weight, last_resort - 1);
    if (candidate.role >= Role::if_room) {
      const VirtualChannel& channel = links_.channel(output, first_channel + candidate.channel);
      if (!channel.has_credit_for(channel.queued + links_.room_for(crossing.packet))) cost = last_resort + 1;
      if (candidate.role == Role::escape) cost = last_resort;
    }
    least = std::min(least, cost << turn_bits | std::min(turn, turn - count));
    ++turn;
  }
  const std::uint32_t best = start + static_cast<std::uint32_t>(least & ((1U << turn_bits) - 1));
  return candidates[std::min(best, best - count)];
}

}  // namespace fabrisim
