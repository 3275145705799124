#include <algorithm>

#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/bench/stream.hpp"

namespace fabrisim {
namespace {

StreamChoice stream_from(const Arguments& arguments, const Machine& machine) {
  const bool puts = arguments.choice("--op", {"send", "put"}) == 1;
  if (puts && buffers_from(arguments) == Buffers::gpu)
    throw InputError("--op put: one-sided calls on GPU buffers are not modelled; use --op send, or --buffers host");
  return {pair_from(arguments, machine), 1, {}, puts, seed_from(arguments), buffers_from(arguments)};
}

Report report_of(std::string_view title, const System& system, NodePair pair, const Json::array_t& rows,
                 const Table& table) {
  return {{{"machine", system.machine.name}, {"pair", Json::array_t{pair.first, pair.second}}, {"rows", rows}},
          fmt::format("{} from node {} to node {}\non {}\n\n{}", title, pair.first, pair.second,
                      system_line(system.machine, system.library), table.text())};
}

Report run_bandwidth(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  StreamChoice choice = stream_from(arguments, system.machine);
  Json::array_t rows;
  Table table("rrll");
  table.row({"size", "bandwidth", "protocol", "limit"});
  for (const Bytes bytes : sizes_from(arguments)) {
    choice.bytes = bytes;
    const StreamPoint point = measure_stream(system, choice, session.execution());
    const Bandwidth bandwidth{point.messages_per_s * bytes.real()};
    const std::string protocol(protocol_names[static_cast<std::size_t>(point.protocol)]);
    rows.emplace_back(
        Json{{"bytes", bytes}, {"bytes_per_s", bandwidth}, {"protocol", protocol}, {"limit", point.limit()}});
    table.row({show(bytes), show(bandwidth), protocol, std::string(point.limit())});
  }
  session.warn_of_idle_variables(system);
  return report_of("Bandwidth", system, choice.pair, rows, table);
}

std::vector<std::uint32_t> rank_counts_from(const Arguments& arguments, std::uint32_t cores) {
  if (arguments.has("--ppn")) return arguments.list("--ppn", parse_count);
  std::vector<std::uint32_t> counts;
  for (std::uint32_t count = 1; count < cores; count *= 2) counts.push_back(count);
  counts.push_back(cores);
  return counts;
}

/// The fewest ranks that reach 90% of the best rate.
std::uint32_t knee_of(const std::map<std::uint32_t, double>& rates) {
  double best = 0;
  for (const auto& [count, rate] : rates) best = std::max(best, rate);
  return std::find_if(rates.begin(), rates.end(), [&](const auto& entry) { return entry.second >= 0.9 * best; })->first;
}

Report run_message_rate(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  StreamChoice choice = stream_from(arguments, system.machine);
  Json::array_t rows;
  Json::array_t knees;
  const std::uint32_t most = default_ranks_per_node(system.machine, buffers_from(arguments) == Buffers::gpu);
  std::vector<std::string> sentences;
  Table table("rrrrrrrl");
  table.row({"size", "ppn", "M messages/s", "bandwidth", "host", "NIC", "link", "limit"});
  for (const Bytes bytes : sizes_from(arguments)) {
    std::map<std::uint32_t, double> rates;
    for (const std::uint32_t count : rank_counts_from(arguments, most)) {
      choice.bytes = bytes;
      choice.ranks_per_node = count;
      const StreamPoint point = measure_stream(system, choice, session.execution());
      rates[count] = point.messages_per_s;
      const Bandwidth bandwidth{point.messages_per_s * bytes.real()};
      rows.push_back({{"ppn", count},
                      {"bytes", bytes},
                      {"messages_per_s", point.messages_per_s},
                      {"bytes_per_s", bandwidth},
                      {"limit", point.limit()},
                      {"occupancy", Json{{"host", point.host}, {"nic", point.nic}, {"link", point.link}}}});
      table.row({show(bytes), std::to_string(count), fmt::format("{:.3f}", point.messages_per_s / 1e6), show(bandwidth),
                 percent(point.host), percent(point.nic), percent(point.link), std::string(point.limit())});
    }
    const std::uint32_t knee = knee_of(rates);
    const bool levels_off = knee != rates.rbegin()->first;
    knees.push_back({{"bytes", bytes}, {"ppn", levels_off ? Json(knee) : Json()}});
    sentences.push_back(fmt::format("{}: the rate {} {} a node.", show(bytes),
                                    levels_off ? "levels off from" : "has not levelled off by", counted(knee, "rank")));
  }
  session.warn_of_idle_variables(system);
  Report report = report_of("Message rate", system, choice.pair, rows, table);
  report.data["knees"] = knees;
  report.text += bullets("Knee", sentences);
  return report;
}

Option operation_option() { return {"--op", "OP", "send or put", Option::Kind::optional, "send"}; }

}  // namespace

Command bench_bandwidth_command() {
  return {"bench bandwidth",
          "Stream messages between two nodes, as osu_bw does",
          "bench bandwidth --on frontier --sizes 4KiB,1MiB",
          with_pair_options({sizes_option("8,64,512,4KiB,16KiB,64KiB,256KiB,1MiB"), operation_option()}),
          run_bandwidth,
          Keeps::result};
}

Command bench_message_rate_command() {
  return {"bench message-rate",
          "Sweep ranks a node, as osu_mbw_mr does, and name what limits the rate",
          "bench message-rate --on frontier --ppn 1,8,64",
          with_pair_options(
              {sizes_option("8"),
               {"--ppn", "A,B,...", "Ranks a node; by default powers of two up to node.cores, or to the GPUs"},
               operation_option()}),
          run_message_rate,
          Keeps::result};
}

}  // namespace fabrisim
