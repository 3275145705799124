#include "mpi_replay/replay/traffic_observer.hpp"

namespace fabrisim {

void TrafficObserver::on_message(const Arrival& arrival) {
  tables_.latencies_of(arrival.protocol, size_class(arrival.bytes)).add(engine_.now() - arrival.started);

  const Traffic none{arrival.from, arrival.to, arrival.switches, 0, Bytes()};
  const auto [pair, is_new_pair] = traffic_index_.try_emplace(none.key(), tables_.traffic.size());
  Traffic& traffic = is_new_pair ? tables_.traffic.emplace_back(none) : tables_.traffic[pair->second];
  ++traffic.messages;
  traffic.bytes += arrival.bytes;

  if (arrival.protocol == Protocol::one_sided) return;
  const SizeCount fresh{arrival.bytes, arrival.switches == 0};
  const auto [size, is_new_size] = size_index_.try_emplace(fresh.key(), tables_.sizes.size());
  if (is_new_size) tables_.sizes.push_back(fresh);
  ++tables_.sizes[size->second].messages;
}

void TrafficObserver::copy_into(MessageStatistics& statistics) const {
  statistics.latencies = tables_.latencies;
  statistics.traffic = tables_.traffic;
  statistics.sizes = tables_.sizes;
}

}  // namespace fabrisim
