#include "mpi_replay/replay/traffic_observer.hpp"

namespace fabrisim {

void TrafficObserver::on_message(const Arrival& arrival) {
  tables_.latencies_of(arrival.protocol, size_class(arrival.bytes)).add(engine_.now() - arrival.started);

  prefetch_bucket(traffic_,
                  latest_.emplace_back(Traffic{arrival.from, arrival.to, arrival.switches, 1, arrival.bytes}).key());
  if (latest_.size() == 32) enter_latest();

  if (arrival.protocol == Protocol::one_sided) return;
  const SizeCount fresh{arrival.bytes, arrival.switches == 0};
  const auto [size, is_new_size] = size_index_.try_emplace(fresh.key(), tables_.sizes.size());
  if (is_new_size) tables_.sizes.push_back(fresh);
  ++tables_.sizes[size->second].messages;
}

void TrafficObserver::enter_latest() {
  for (const Traffic& message : latest_) {
    const auto [entry, is_new] = traffic_.try_emplace(message.key(), message);
    if (is_new) continue;
    ++entry.value().messages;
    entry.value().bytes += message.bytes;
  }
  latest_.clear();
}

void TrafficObserver::copy_into(MessageStatistics& statistics) {
  enter_latest();
  statistics.latencies = tables_.latencies;
  statistics.traffic.reserve(traffic_.size());
  for (const auto& [key, traffic] : traffic_) statistics.traffic.push_back(traffic);
  statistics.sizes = tables_.sizes;
}

}  // namespace fabrisim
