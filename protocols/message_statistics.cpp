#include "protocols/message_statistics.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace fabrisim {
namespace {

/// `into` is in the order of its keys, and stays so. `add(sum, entry, factor)` adds an entry's counts.
template <class Entry>
void merge_by_key(std::vector<Entry>& into, const std::vector<Entry>& other, std::int64_t times, auto add) {
  const auto added = into.insert(into.end(), other.begin(), other.end());
  std::for_each(added, into.end(), [&](Entry& entry) { add(entry, Entry(entry), times - 1); });
  const auto before = [](const Entry& a, const Entry& b) { return a.key() < b.key(); };
  if (!std::is_sorted(added, into.end(), before))
    boost::sort::spreadsort::integer_sort(
        added, into.end(), [](const Entry& entry, unsigned shift) { return entry.key() >> shift; }, before);
  std::inplace_merge(into.begin(), added, into.end(), before);
  std::size_t kept = 0;
  for (const Entry entry : into) {
    if (kept == 0 || before(into[kept - 1], entry)) {
      into[kept++] = entry;
    } else {
      add(into[kept - 1], entry, 1);
    }
  }
  into.resize(kept);
}

}  // namespace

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

void MessageStatistics::merge(const MessageStatistics& other, std::int64_t times) {
  for (std::size_t i = 0; i < by_protocol.size(); ++i) by_protocol[i] += other.by_protocol[i] * times;
  hops.merge(other.hops, times);
  latency.merge(other.latency, times);
  retries += other.retries * times;
  digest += other.digest * static_cast<std::uint64_t>(times);
  for (const auto& [protocol, up_to, own] : other.latencies) latencies_of(protocol, up_to).merge(own, times);
  merge_by_key(sizes, other.sizes, times, [](SizeCount& sum, const SizeCount& entry, std::int64_t factor) {
    sum.messages += entry.messages * factor;
  });
  merge_by_key(traffic, other.traffic, times, [](Traffic& sum, const Traffic& entry, std::int64_t factor) {
    sum.messages += entry.messages * factor;
    sum.bytes += entry.bytes * factor;
  });
}

}  // namespace fabrisim
