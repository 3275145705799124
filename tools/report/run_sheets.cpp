#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "models/observers/timeline_series.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/sketch.hpp"

namespace fabrisim {
namespace {

std::vector<std::uint32_t> up_to(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Sheet ranks_sheet(const Result& result) {
  const auto& ranks = result.ranks;
  const auto& loads = result.loads;
  Sheet sheet{"ranks"};
  sheet.add("node", result.placement(), [](RankSlot slot) { return slot.node; })
      .add("switch", result.placement(), [&](RankSlot slot) { return result.machine().wiring().switch_of(slot.nic); })
      .add("end_s", ranks, [](auto& rank) { return rank.end; })
      .add("compute_s", ranks, [](auto& rank) { return rank.compute; })
      .add("recorded_s", ranks, [](auto& rank) { return rank.recorded; })
      .add("mpi_s", ranks, [](auto& rank) { return rank.in_mpi(); })
      .add("waiting_s", up_to(ranks.size()),
           [&](RankId rank) { return std::max(Time(), ranks[rank].in_mpi() - loads[rank].busy); })
      .add("peak_unexpected_bytes", loads, [](auto& load) { return load.queues.unexpected_bytes; })
      .add("peak_unexpected", loads, [](auto& load) { return load.queues.unexpected; })
      .add("peak_posted", loads, [](auto& load) { return load.queues.posted; });
  const std::vector<std::string>& hosts = result.scenario().workload->info().recorded_hosts;
  if (hosts.size() == ranks.size()) sheet.columns.emplace_back("recorded_host", hosts);
  return sheet;
}

/// The port of each row of /links.
std::vector<PortId> cabled_ports(const Wiring& wiring) {
  std::vector<PortId> ports = up_to(wiring.ports());
  std::erase_if(ports, [&](PortId port) { return wiring.peer(port) == no_port; });
  return ports;
}

void add_fabric(std::vector<Sheet>& sheets, const Machine& machine, const NetworkCounters& network) {
  const Topology& topology = *machine.topology;
  const Wiring& wiring = machine.wiring();
  const Sketch sketch = sketch_of(topology);
  sheets.emplace_back(Sheet{"nodes"}).add("name", up_to(wiring.nodes()), [&](NodeId node) {
    return topology.node_name(node);
  });
  std::vector<std::int64_t> groups(wiring.switches(), -1);
  for (NicId nic = 0; nic < wiring.nics(); ++nic)
    groups[wiring.switch_of(nic)] = topology.group_of(wiring.switch_of(nic));
  for (SwitchId id = 0; topology.family().starts_with("dragonfly") && id < wiring.switches(); ++id)
    groups[id] = topology.group_of(id);
  sheets.emplace_back(Sheet{"switches"})
      .add("name", up_to(wiring.switches()), [&](SwitchId id) { return topology.switch_name(id); })
      .add("group", groups, std::identity())
      .add("x", sketch.switches, [](Point point) { return point.x; })
      .add("y", sketch.switches, [](Point point) { return point.y; });
  const Column::Texts& switch_names = sheets.back().texts("name");

  const std::vector<PortId> ports = cabled_ports(wiring);
  const auto switch_at = [&](PortId port) { return wiring.is_nic(port) ? -1 : std::int64_t{wiring.owner(port)}; };
  const auto foreign = [&](PortId port) {
    return network.neighbours_link_bytes.empty() ? Bytes() : network.neighbours_link_bytes[port];
  };
  const auto end_name = [&](PortId port) {
    return wiring.is_nic(port) ? topology.end_name(port) : switch_names[wiring.owner(port)];
  };
  Sheet& links = sheets.emplace_back(Sheet{"links"});
  links.add("from", ports, end_name)
      .add("to", ports, [&](PortId port) { return end_name(wiring.peer(port)); })
      .add("class", ports, [&](PortId port) { return machine.link_at(port).name; })
      .add("bytes", ports, [&](PortId port) { return network.link_bytes[port]; })
      .add("neighbours_bytes", ports, foreign)
      .add("bytes_per_s", ports, [&](PortId port) { return machine.link_at(port).bandwidth.bytes_per_s; })
      .add("busy_s", ports,
           [&](PortId port) {
             return (network.link_bytes[port] + foreign(port)).real() / machine.link_at(port).bandwidth.bytes_per_s;
           })
      .add("stalled_s", ports, [&](PortId port) { return network.stalled.empty() ? Time() : network.stalled[port]; })
      .add("peak_queue_bytes", ports,
           [&](PortId port) { return network.peak_queue.empty() ? Bytes() : network.peak_queue[port]; })
      .add("from_switch", ports, switch_at)
      .add("to_switch", ports, [&](PortId port) { return switch_at(wiring.peer(port)); })
      .add("x", ports, [&](PortId port) { return sketch.strokes[port].x; })
      .add("y", ports, [&](PortId port) { return sketch.strokes[port].y; });
}

void add_traffic(std::vector<Sheet>& sheets, const std::vector<Traffic>& traffic) {
  std::vector<Traffic> by_hops;
  std::vector<Traffic> by_pair;
  std::vector<double> crossings;
  for (auto entry = traffic.begin(); entry != traffic.end();) {
    std::map<std::uint32_t, Traffic> own;
    for (const RankId from = entry->from; entry != traffic.end() && entry->from == from; ++entry) {
      if (by_pair.empty() || by_pair.back().from != from || by_pair.back().to != entry->to) {
        by_pair.push_back({from, entry->to, 0, 0, Bytes()});
        crossings.push_back(0);
      }
      crossings.back() += static_cast<double>(entry->messages * entry->switches);
      for (Traffic* const sum :
           {&by_pair.back(),
            &own.try_emplace(entry->switches, Traffic{from, 0, entry->switches, 0, Bytes()}).first->second}) {
        sum->messages += entry->messages;
        sum->bytes += entry->bytes;
      }
    }
    for (const auto& [switches, sum] : own) by_hops.push_back(sum);
  }
  const auto start = [&](const char* name, const std::vector<Traffic>& rows) -> Sheet& {
    return sheets.emplace_back(Sheet{name}).add("source", rows, [](auto& row) { return row.from; });
  };
  const auto add_amounts = [](Sheet& sheet, const std::vector<Traffic>& rows) -> Sheet& {
    return sheet.add("messages", rows, [](auto& row) { return row.messages; }).add("bytes", rows, [](auto& row) {
      return row.bytes;
    });
  };
  add_amounts(start("hops", by_hops).add("switches", by_hops, [](auto& row) { return row.switches; }), by_hops);
  add_amounts(start("traffic", by_pair).add("destination", by_pair, [](auto& row) { return row.to; }), by_pair)
      .add("mean_switches", up_to(by_pair.size()),
           [&](std::size_t row) { return crossings[row] / static_cast<double>(by_pair[row].messages); });
}

Sheet latency_sheet(const MessageStatistics& messages) {
  struct Bin {
    const MessageStatistics::Latencies* of;
    Time up_to;
    std::int64_t messages;
  };
  std::vector<Bin> bins;
  for (const auto& latencies : messages.latencies) {
    latencies.times.each([&](Time largest, std::int64_t count) {
      // Eight bins to each doubling, whose edges are those of the finer ones.
      const auto shift = std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest.count()))) - 4);
      const Time bound(((largest.count() >> shift) + 1) << shift);
      if (bins.empty() || bins.back().of != &latencies || bins.back().up_to != bound)
        bins.push_back({&latencies, bound, 0});
      bins.back().messages += count;
    });
  }
  return Sheet{"latency"}
      .add("protocol", bins, [](auto& bin) { return protocol_names[static_cast<std::size_t>(bin.of->protocol)]; })
      .add("up_to_bytes", bins, [](auto& bin) { return bin.of->up_to; })
      .add("below_s", bins, [](auto& bin) { return bin.up_to; })
      .add("messages", bins, [](auto& bin) { return bin.messages; });
}

/// Bins of one width from 0 to the run's end, which cuts the last one short.
struct TimeBins {
  Time width;
  Time end;

  [[nodiscard]] std::vector<std::uint32_t> all() const {
    return up_to(static_cast<std::size_t>(std::max<std::int64_t>(1, divide_up(end.count(), width.count()))));
  }
  [[nodiscard]] Time length(std::uint32_t bin) const { return std::clamp(end - width * bin, picoseconds(1), width); }
};

Sheet link_timeline_sheet(const Machine& machine, const Result& result) {
  std::vector<LinkHistory> links = result.network.leading_links;
  // A link may still be sending when the run ends, and so have wider bins than the others.
  TimeBins bins{picoseconds(1), result.time};
  for (LinkHistory& link : links) {
    link.sending.reach(result.time);
    bins.width = std::max(bins.width, link.sending.bin_width());
  }
  struct Row {
    const LinkHistory* link;
    std::uint32_t bin;
  };
  std::vector<Row> rows;
  for (LinkHistory& link : links) {
    for (NarrowTimeline* const own : {&link.sending, &link.stalls}) own->widen_to(bins.width);
    for (const std::uint32_t bin : bins.all()) rows.push_back({&link, bin});
  }
  const std::vector<PortId> ports = cabled_ports(machine.wiring());
  const auto share = [&](NarrowTimeline LinkHistory::*which) {
    return
        [&, which](Row row) { return std::min(1.0, (row.link->*which).sum(0, row.bin) / bins.length(row.bin).real()); };
  };
  return Sheet{"link_timeline"}
      .add("link", rows,
           [&](Row row) { return std::lower_bound(ports.begin(), ports.end(), row.link->port) - ports.begin(); })
      .add("name", rows, [&](Row row) { return machine.topology->link_name(row.link->port); })
      .add("start_s", rows, [&](Row row) { return bins.width * row.bin; })
      .add("length_s", rows, [&](Row row) { return bins.length(row.bin); })
      .add("busy_share", rows, share(&LinkHistory::sending))
      .add("stalled_share", rows, share(&LinkHistory::stalls));
}

Sheet timeline_sheet(const Machine& machine, const Result& result) {
  const Timeline& timeline = result.timeline.value();
  const Time width = timeline.bin_width();
  const TimeBins span{width, result.time};
  const std::vector<std::uint32_t> bins = span.all();
  const auto length = [&](std::uint32_t bin) { return span.length(bin); };
  const auto mean = [&](std::size_t series) {
    return [&, series](std::uint32_t bin) { return timeline.sum(series, bin) / length(bin).real(); };
  };
  Sheet sheet{"timeline"};
  sheet.add("start_s", bins, [&](std::uint32_t bin) { return width * bin; })
      .add("length_s", bins, length)
      .add("computing_ranks", bins, mean(computing_series))
      .add("library_ranks", bins, mean(library_series))
      .add("queued_packets", bins, mean(queued_series))
      .add("stalled_links", bins, mean(stalled_series));
  // Slowed links have classes of their own, which may share a name.
  std::map<std::string, std::vector<std::size_t>> series_by_name;
  for (std::size_t i = 0; i < machine.links.size(); ++i)
    series_by_name[machine.links[i].name].push_back(first_link_class_series + i);
  for (const auto& named : series_by_name) {
    sheet.add(named.first + "_bytes", bins, [&](std::uint32_t bin) {
      Bytes total;
      for (const std::size_t series : named.second) total += Bytes(std::llround(timeline.sum(series, bin)));
      return total;
    });
  }
  return sheet;
}

}  // namespace

std::vector<Sheet> run_sheets(const Result& result) {
  std::vector<Sheet> sheets{ranks_sheet(result)};
  add_fabric(sheets, result.machine(), result.network);
  add_traffic(sheets, result.messages.traffic);
  sheets.push_back(latency_sheet(result.messages));
  sheets.push_back(timeline_sheet(result.machine(), result));
  sheets.push_back(link_timeline_sheet(result.machine(), result));
  return sheets;
}

}  // namespace fabrisim
