#include "models/network/synthetic_traffic.hpp"

#include "models/reach.hpp"

namespace fabrisim {
namespace {

/// Past this backlog a source makes its packets late, with their proper times. Memory stays bounded in overload.
constexpr std::uint32_t most_backlog = 32;

Time whole_nanoseconds(double count) { return nanoseconds(static_cast<std::int64_t>(count)); }

}  // namespace

SyntheticTraffic::SyntheticTraffic(const Machine& machine, Engine& engine, Nics& nics, OfferedLoad load,
                                   std::uint64_t seed)
    : machine_(machine),
      engine_(engine),
      nics_(nics),
      load_(std::move(load)),
      payload_(machine.packet.payload),
      turn_(engine.add_handler<&SyntheticTraffic::on_turn>(this)),
      from_(machine.wiring().nics()),
      to_(from_.size()) {
  nics.deliver_datagrams_to([this](const Packet& packet) { on_packet(packet); });
  const Wiring& wiring = machine.wiring();
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    const double bytes_per_s = machine.link_at(wiring.port_of_nic(nic)).bandwidth.bytes_per_s;
    const double mean_gap_ns = 1e9 * machine.packet.full().real() / (bytes_per_s * load_.share);
    Source& source = sources_.emplace_back(Source{Random(seed, for_traffic, nic), 0, mean_gap_ns});
    const bool listed = load_.sources.empty() || std::binary_search(load_.sources.begin(), load_.sources.end(), nic);
    if (!listed || load_.destinations(nic, source.random) == nic) continue;
    sending_capacity_.bytes_per_s += bytes_per_s;
    source.next_made_ns = source.random.exponential(mean_gap_ns);
    schedule(nic, wiring.unit_of_node(wiring.node_of(nic)), Time());
  }
}

void SyntheticTraffic::schedule(NicId nic, UnitId unit, Time earliest) {
  const double made_ns = sources_[nic].next_made_ns;
  if (made_ns * 1e3 >= load_.end.real() || earliest >= load_.end) return;
  engine_.post(std::max(earliest, whole_nanoseconds(made_ns)), unit, Tie(turn_, nic, 0));
}

void SyntheticTraffic::on_turn(const Event& event) {
  const NicId nic = event.tie.port();
  Source& source = sources_[nic];
  if (nics_.backlog(nic) >= most_backlog) {
    schedule(nic, event.unit, event.time + whole_nanoseconds(source.mean_gap_ns * load_.share * most_backlog / 4 + 1));
    return;
  }
  const auto label = static_cast<std::uint32_t>(static_cast<std::int64_t>(source.next_made_ns));
  const auto [from, to] = joined_nics(machine_, {nic, load_.destinations(nic, source.random)});
  ++from_[from].made;
  ++to_[to].made;
  nics_.inject({.header = {.source = from,
                           .destination = to,
                           .message = label,
                           .adaptive = true,
                           .foreign = load_.foreign,
                           .datagram = true},
                .bulk = true,
                .bytes = payload_,
                .departed = {}});
  source.next_made_ns += source.random.exponential(source.mean_gap_ns);
  schedule(nic, event.unit, event.time);
}

bool SyntheticTraffic::some_nic_lags() const {
  // A queue at exactly its capacity wanders by the square root of its arrivals.
  const auto lags = [](double due, double delivered) { return due - delivered > most_backlog + 4 * std::sqrt(due); };
  for (NicId nic = 0; nic < sources_.size(); ++nic) {
    const Source& source = sources_[nic];
    const double unmade =
        source.next_made_ns == 0 ? 0 : std::max(0.0, load_.end.real() / 1e3 - source.next_made_ns) / source.mean_gap_ns;
    if (lags(from_[nic].made + unmade, from_[nic].delivered) || lags(to_[nic].made, to_[nic].delivered)) return true;
  }
  return false;
}

void SyntheticTraffic::on_packet(const Packet& packet) {
  ++from_[packet.source].delivered;
  ++to_[packet.destination].delivered;
  const Time now = engine_.now();
  const std::uint32_t age_ns = static_cast<std::uint32_t>(now.count() / 1000) - packet.message;
  if (now >= load_.measure_from && now < load_.end) latency_.add(nanoseconds(age_ns) + picoseconds(now.count() % 1000));
}

}  // namespace fabrisim
