#include "models/node/node_resources.hpp"

#include <algorithm>
#include <cmath>

namespace fabrisim {

NodeResources::NodeResources(const Context& context, const Placement& placement)
    : engine_(context.engine),
      node_(context.machine.node),
      gpu_(context.machine.gpu),
      placement_(placement),
      memory_(context, node_.memory_bandwidth),
      domain_(context, node_.domain_bandwidth) {}

NodeResources::Arrival NodeResources::start_transfer(const Endpoint& from, const Endpoint& to, Bytes bytes) {
  const Time now = engine_.now();
  if (from.device == Device::core && to.device == Device::core) return {now + node_.latency, Cause::distance};
  if (from.device != to.device) return {now + staging_time(bytes), Cause::copies};
  Time& free_at = gpu_link_free_at_[pack(from.node, placement_[from.rank].gpu * 256U + placement_[to.rank].gpu)];
  free_at = std::max(free_at, now + gpu_.copy_latency) + bytes / gpu_.peer_bandwidth;
  return {free_at, Cause::copies};
}

MemoryCopy NodeResources::copy_at_other_rate(Bytes bytes, Bandwidth rate) const {
  const double stall_s = 1 / rate.bytes_per_s - 1 / node_.copy_bandwidth.bytes_per_s;
  if (stall_s >= 0) return {bytes, false, static_cast<float>(1e12 * stall_s)};
  // A copy that stays in the cache is quicker than the core's, and loads the memory that much less.
  return {Bytes(std::llround(bytes.real() * node_.copy_bandwidth.bytes_per_s / rate.bytes_per_s))};
}

}  // namespace fabrisim
