#include "protocols/message_statistics.hpp"

#include <algorithm>
#include <bit>

namespace fabrisim {

TimeHistogram& MessageStatistics::latencies_of(Protocol protocol, Bytes up_to) {
  const auto key_of = [](const Latencies& entry) { return std::pair(entry.protocol, entry.up_to); };
  auto found = std::ranges::lower_bound(latencies, std::pair(protocol, up_to), {}, key_of);
  if (found == latencies.end() || key_of(*found) != std::pair(protocol, up_to))
    found = latencies.insert(found, {protocol, up_to, {}});
  return found->times;
}

Bytes size_class(Bytes bytes) {
  return Bytes(bytes.zero() ? 0 : static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(bytes.count()))));
}

void MessageStatistics::merge(const MessageStatistics& other) {
  for (std::size_t i = 0; i < by_protocol.size(); ++i) by_protocol[i] += other.by_protocol[i];
  hops.merge(other.hops);
  latency.merge(other.latency);
  retries += other.retries;
  digest += other.digest;
  sizes.insert(sizes.end(), other.sizes.begin(), other.sizes.end());
  for (const auto& [protocol, up_to, times] : other.latencies) latencies_of(protocol, up_to).merge(times);

  const auto before = [](const Traffic& a, const Traffic& b) { return a.key() < b.key(); };
  const auto added = traffic.insert(traffic.end(), other.traffic.begin(), other.traffic.end());
  std::sort(added, traffic.end(), before);
  std::inplace_merge(traffic.begin(), added, traffic.end(), before);
  std::size_t kept = 0;
  for (const Traffic entry : traffic) {
    if (kept == 0 || before(traffic[kept - 1], entry))
      traffic[kept++] = {entry.from, entry.to, entry.switches, 0, Bytes()};
    traffic[kept - 1].messages += entry.messages;
    traffic[kept - 1].bytes += entry.bytes;
  }
  traffic.resize(kept);
}

}  // namespace fabrisim
