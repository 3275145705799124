#include "models/fabric/synthetic_traffic.hpp"

#include "models/machine/reach.hpp"

namespace fabrisim {
namespace {

/// Past this backlog a source makes its packets late, with their proper times. Memory stays bounded in overload.
constexpr std::uint32_t most_backlog = 32;

Time whole_nanoseconds(double count) { return nanoseconds(static_cast<std::int64_t>(count)); }

}  // namespace

bool TrafficCounts::some_nic_lags(double in_flight) const {
  // A queue at exactly its capacity wanders by the square root of its arrivals.
  const auto lags = [&](Progress nic) {
    return nic.due * (1 - in_flight) - nic.delivered > most_backlog + 4 * std::sqrt(nic.due);
  };
  return std::any_of(from.begin(), from.end(), lags) || std::any_of(to.begin(), to.end(), lags);
}

void TrafficCounts::merge(const TrafficCounts& other) {
  latency.merge(other.latency);
  sending_capacity = other.sending_capacity;
  for (const auto way : {&TrafficCounts::from, &TrafficCounts::to}) {
    (this->*way).resize((other.*way).size());
    auto own = (this->*way).begin();
    for (const Progress& nic : other.*way) {
      own->due += nic.due;
      own++->delivered += nic.delivered;
    }
  }
}

SyntheticTraffic::SyntheticTraffic(const Context& context, Nics& nics, OfferedLoad load, std::uint64_t seed)
    : machine_(context.machine),
      engine_(context.engine),
      nics_(nics),
      load_(std::move(load)),
      payload_(machine_.packet.payload),
      turn_(engine_.add_handler<&SyntheticTraffic::on_turn>(this)) {
  const Machine& machine = context.machine;
  engine_.add_batch_handler<&SyntheticTraffic::on_turns>(turn_, this);
  counts_.from.resize(context.wiring.nics());
  counts_.to.resize(context.wiring.nics());
  nics.deliver_datagrams_to([this](const Packet& packet) { on_packet(packet); });
  const Wiring& wiring = machine.wiring();
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    const double bytes_per_s =
        machine.link_at(wiring.port_of_nic(nic)).bandwidth.bytes_per_s * (load_.part_sent ? load_.part_sent(nic) : 1);
    const double mean_gap_ns = 1e9 * machine.packet.full().real() / (bytes_per_s * load_.share);
    Source& source = sources_.emplace_back(Source{Random(seed, for_traffic, nic), 0, mean_gap_ns});
    const bool listed = load_.sources.empty() || std::binary_search(load_.sources.begin(), load_.sources.end(), nic);
    if (!listed || load_.destinations(nic, source.random) == nic) continue;
    counts_.sending_capacity.bytes_per_s += bytes_per_s;
    if (!engine_.owns(context.unit_of_nic(nic))) continue;
    nics.open(nic);
    source.next_made_ns = source.random.exponential(mean_gap_ns);
    schedule(nic, wiring.unit_of_node(wiring.node_of(nic)), Time());
  }
}

void SyntheticTraffic::schedule(NicId nic, UnitId unit, Time earliest) {
  const double made_ns = sources_[nic].next_made_ns;
  if (made_ns * 1e3 >= load_.end.real() || earliest >= load_.end) return;
  engine_.post(std::max(earliest, whole_nanoseconds(made_ns)), unit, Tie(turn_, nic, 0));
}

bool SyntheticTraffic::make_packet(const Event& turn) {
  const NicId nic = turn.tie.port();
  Source& source = sources_[nic];
  if (nics_.backlog(nic) >= most_backlog) {
    schedule(nic, turn.unit, turn.time + whole_nanoseconds(source.mean_gap_ns * load_.share * most_backlog / 4 + 1));
    return false;
  }
  const auto label = static_cast<std::uint32_t>(static_cast<std::int64_t>(source.next_made_ns));
  const auto [from, to] = joined_nics(machine_, {nic, load_.destinations(nic, source.random)});
  ++counts_.from[from].due;
  ++counts_.to[to].due;
  nics_.inject({.header = {.source = from,
                           .destination = to,
                           .message = label,
                           .adaptive = true,
                           .odd = is_odd(label),
                           .cross_traffic = load_.cross_traffic,
                           .datagram = true},
                .bulk = !load_.ordered,
                .bytes = payload_});
  return true;
}

void SyntheticTraffic::draw_next(NicId nic) {
  Source& source = sources_[nic];
  source.next_made_ns += source.random.exponential(source.mean_gap_ns);
}

void SyntheticTraffic::on_turn(const Event& event) {
  if (!make_packet(event)) return;
  draw_next(event.tie.port());
  schedule(event.tie.port(), event.unit, event.time);
}

TrafficCounts SyntheticTraffic::counts() const {
  TrafficCounts counts = counts_;
  for (NicId nic = 0; nic < sources_.size(); ++nic) {
    const Source& source = sources_[nic];
    if (source.next_made_ns > 0)
      counts.from[nic].due +=
          std::floor(std::max(0.0, load_.end.real() / 1e3 - source.next_made_ns) / source.mean_gap_ns);
  }
  return counts;
}

void SyntheticTraffic::on_packet(const Packet& packet) {
  ++counts_.from[packet.source].delivered;
  ++counts_.to[packet.destination].delivered;
  const Time now = engine_.now();
  const std::uint32_t age_ns = static_cast<std::uint32_t>(now.count() / 1000) - packet.message;
  if (now >= load_.measure_from && now < load_.end)
    counts_.latency.add(nanoseconds(age_ns) + picoseconds(now.count() % 1000));
}

}  // namespace fabrisim
