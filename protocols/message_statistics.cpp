#include "protocols/message_statistics.hpp"

#include <algorithm>
#include <bit>

namespace fabrisim {
namespace {

TimeHistogram& times_of(std::vector<MessageStatistics::Latencies>& all, Protocol protocol, Bytes up_to) {
  auto found = std::partition_point(all.begin(), all.end(), [&](const auto& entry) {
    return std::pair(entry.protocol, entry.up_to) < std::pair(protocol, up_to);
  });
  if (found == all.end() || found->protocol != protocol || found->up_to != up_to)
    found = all.insert(found, {protocol, up_to, {}});
  return found->times;
}

std::uint64_t key_of(const Traffic& traffic) {
  return std::uint64_t{traffic.from} << 40U | std::uint64_t{traffic.to} << 16U | traffic.switches;
}

}  // namespace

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
  for (const auto& [protocol, up_to, times] : other.latencies) times_of(latencies, protocol, up_to).merge(times);

  const auto before = [](const Traffic& a, const Traffic& b) { return key_of(a) < key_of(b); };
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

void MessageCounter::count_details(const Arrival& arrival, Time now) {
  times_of(statistics_.latencies, arrival.protocol, size_class(arrival.bytes)).add(now - arrival.started);
  const Traffic none{arrival.from, arrival.to, arrival.switches, 0, Bytes()};
  const auto [place, fresh] = places_.try_emplace(key_of(none), statistics_.traffic.size());
  Traffic& traffic = fresh ? statistics_.traffic.emplace_back(none) : statistics_.traffic[place->second];
  ++traffic.messages;
  traffic.bytes += arrival.bytes;
  if (arrival.protocol == Protocol::one_sided) return;
  const bool local = arrival.switches == 0;
  const auto [size, is_new] = size_places_.try_emplace(
      static_cast<std::uint64_t>(2 * arrival.bytes.count() + (local ? 1 : 0)), statistics_.sizes.size());
  ++(is_new ? statistics_.sizes.emplace_back(SizeCount{arrival.bytes, local}) : statistics_.sizes[size->second])
        .messages;
}

}  // namespace fabrisim
