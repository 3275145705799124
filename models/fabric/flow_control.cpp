#include "models/fabric/flow_control.hpp"

namespace fabrisim {

PriorityFlowControl::PriorityFlowControl(const Context& context, Links& links)
    : context_(context), spec_(context.machine.flow_control), links_(links), held_(context.wiring.switches()) {}

void PriorityFlowControl::count(SwitchId here, PortId input, std::uint32_t channel, Bytes bytes) {
  constexpr Bytes hysteresis = kibibytes(3);
  const bool from_nic = context_.wiring.is_nic(context_.wiring.peer(input));
  const std::uint32_t channels = !spec_.has_one_priority ? 1
                                 : from_nic              ? context_.machine.nic.injection_queues
                                                         : links_.channels_in_class();
  const std::uint32_t first = channel / channels * channels;
  Ingress& ingress = ingress_[pack(input, first)];
  ingress.held += bytes;
  held_[here] += bytes;
  const double threshold = spec_.pause_share * (spec_.shared_buffer - held_[here]).real();
  const bool was_paused = ingress.paused_since.has_value();
  const bool pauses = !ingress.held.zero() && (ingress.held + (was_paused ? hysteresis : Bytes())).real() > threshold;
  for (std::uint32_t index = first; pauses != was_paused && index < first + channels; ++index)
    links_.pause(input, index, pauses);
  const Time now = context_.engine.now();
  if (!pauses) paused_ns_ += (now - ingress.paused_since.value_or(now)).count() / 1000;
  ingress.paused_since = pauses ? std::optional(ingress.paused_since.value_or(now)) : std::nullopt;
  if (ingress.held.zero()) ingress_.erase(pack(input, first));
}

std::vector<PortId> PriorityFlowControl::paused_links() const {
  std::vector<PortId> links;
  for (const auto& [key, ingress] : ingress_) {
    const PortId link = context_.wiring.peer(static_cast<PortId>(key >> 32U));
    if (ingress.paused_since && !context_.wiring.is_nic(link)) links.push_back(link);
  }
  std::ranges::sort(links);
  return links;
}

bool Marker::marks(PortId port, const Output& output, const VirtualChannel& channel) const {
  if (channel.queued <= spec_.least) return false;
  const CongestionControlSpec::Kind kind = machine_.congestion_control.kind;
  // A receiver that grants credit governs its own link.
  if (kind == CongestionControlSpec::Kind::rccc && output.to_nic) return false;
  // A link that lacks credits is a victim of congestion further on, and not its root.
  if (kind == CongestionControlSpec::Kind::infiniband && !channel.has_credit_for(machine_.packet.full() * 2))
    return false;
  return channel.queued > spec_.most ||
         Random(seed_, for_marking, pack(port, output.sequence)).fraction() * (spec_.most - spec_.least).real() <
             spec_.probability * (channel.queued - spec_.least).real();
}

}  // namespace fabrisim
