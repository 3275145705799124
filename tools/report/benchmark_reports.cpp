#include "mpi_replay/scenario/accuracy.hpp"
#include "mpi_replay/scenario/system.hpp"
#include "mpi_replay/workloads/gpcnet.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

Json canary_figures(const CanaryTimes& times) {
  const auto both = [](const TimeHistogram& time) { return Json{{"mean", time.mean()}, {"p99", time.percentile(99)}}; };
  return {{"latency_s", both(times[0])},
          {"bandwidth_bytes_per_s", Json{{"mean", gpcnet::bandwidth_bytes / times[1].mean()},
                                         {"p99", gpcnet::bandwidth_bytes / times[1].percentile(99)}}},
          {"allreduce_s", both(times[2])}};
}

Report stream_report(std::string_view title, const System& system, NodePair pair, const Json::array_t& rows,
                     const Table& table) {
  return {{{"machine", system.machine.name}, {"pair", Json::array_t{pair.first, pair.second}}, {"rows", rows}},
          fmt::format("{} from node {} to node {}\non {}\n\n{}", title, pair.first, pair.second, system_line(system),
                      table.text())};
}

std::string protocol_name(Protocol protocol) { return std::string(protocol_names[static_cast<std::size_t>(protocol)]); }

/// Gives each row the `range_s` of its time, which is for a stream that from one message to the next.
Report with_ranges(Report report, const StudyResult& study, JobKind job, double (*seconds_of)(const Json& row)) {
  const Scenario& scenario = study.scenario;
  job.on_gpus = has_gpu_buffers(scenario, *study.system);
  job.is_busy = !scenario.neighbours.empty() || scenario.background > 0 || scenario.jobs;
  const auto factors = range_factors(*study.system, job);
  for (Json& row : report.data["rows"]) {
    row["range_s"] =
        factors ? Json(Json::array_t{seconds_of(row) * factors->least, seconds_of(row) * factors->most}) : Json();
  }
  if (factors)
    report.text += fmt::format("\nThe real machine should take {:.2f} to {:.2f} times as long, four times in five.\n",
                               factors->least, factors->most);
  return report;
}

double time_in(const Json& row) { return json_number(row, "time_s"); }

}  // namespace

Report report_of(const LatencyCurve& result) {
  const System& system = *result.system;
  Json::array_t rows;
  Table table("rrl");
  table.row({"size", "latency", "protocol"});
  for (const auto& [bytes, time, protocol] : result.points) {
    const std::string name = protocol_name(protocol);
    rows.push_back({{"bytes", bytes}, {"time_s", time}, {"protocol", name}});
    table.row({show(bytes), show(time), name});
  }
  const Report report{
      {{"machine", system.machine.name},
       {"pair", Json::array_t{result.pair.first, result.pair.second}},
       {"switches", result.switches},
       {"rows", rows}},
      fmt::format("Half a round trip between nodes {} and {}, across {}\non {}\n\n{}", result.pair.first,
                  result.pair.second, counted(result.switches, "switch"), system_line(system), table.text())};
  return with_ranges(report, result, {.nodes = 2}, time_in);
}

Report report_of(const BandwidthCurve& result) {
  Json::array_t rows;
  Table table("rrll");
  table.row({"size", "bandwidth", "protocol", "limit"});
  for (const StreamPoint& point : result.points) {
    const std::string protocol = protocol_name(point.protocol);
    rows.push_back(
        {{"bytes", point.bytes}, {"bytes_per_s", point.bandwidth()}, {"protocol", protocol}, {"limit", point.limit()}});
    table.row({show(point.bytes), show(point.bandwidth()), protocol, std::string(point.limit())});
  }
  return with_ranges(stream_report("Bandwidth", *result.system, result.pair, rows, table), result, {.nodes = 2},
                     [](const Json& row) { return json_number(row, "bytes") / json_number(row, "bytes_per_s"); });
}

Report report_of(const MessageRates& result) {
  Json::array_t rows;
  Table table("rrrrrrrl");
  table.row({"size", "ppn", "M messages/s", "bandwidth", "host", "NIC", "link", "limit"});
  for (const StreamPoint& point : result.points) {
    rows.push_back({{"ppn", point.ranks_per_node},
                    {"bytes", point.bytes},
                    {"messages_per_s", point.messages_per_s},
                    {"bytes_per_s", point.bandwidth()},
                    {"limit", point.limit()},
                    {"occupancy", Json{{"host", point.host}, {"nic", point.nic}, {"link", point.link}}}});
    table.row({show(point.bytes), std::to_string(point.ranks_per_node),
               fmt::format("{:.3f}", point.messages_per_s / 1e6), show(point.bandwidth()), percent(point.host),
               percent(point.nic), percent(point.link), std::string(point.limit())});
  }
  Json::array_t knees;
  std::vector<std::string> sentences;
  for (const auto& [bytes, ranks, levels_off] : result.knees) {
    knees.push_back({{"bytes", bytes}, {"ppn", levels_off ? Json(ranks) : Json()}});
    sentences.push_back(fmt::format("{}: the rate {} {} a node.", show(bytes),
                                    levels_off ? "levels off from" : "has not levelled off by",
                                    counted(ranks, "rank")));
  }
  Report report = stream_report("Message rate", *result.system, result.pair, rows, table);
  report.data["knees"] = knees;
  report.text += bullets("Knee", sentences);
  const std::uint32_t fullest = std::ranges::max(result.points, {}, &StreamPoint::ranks_per_node).ranks_per_node;
  return with_ranges(report, result, {.nodes = 2, .ranks_per_node = fullest},
                     [](const Json& row) { return 1 / json_number(row, "messages_per_s"); });
}

Report report_of(const CollectiveCurve& result) {
  Json::array_t rows;
  Table table("rrrr");
  table.row({result.kind >= Collective::gather ? "a rank's block" : "size", "mean", "min", "max"});
  for (const auto& [bytes, mean, least, most] : result.points) {
    rows.push_back({{"bytes", bytes}, {"time_s", mean}, {"min_s", least}, {"max_s", most}});
    table.row({show(bytes), show(mean), show(least), show(most)});
  }
  const Report report{
      {{"machine", result.system->machine.name},
       {"nodes", result.nodes},
       {"ppn", result.ranks_per_node},
       {"rows", rows},
       {"approximations", result.approximations}},
      fmt::format("One {} on {}, {} a node ({})\non {}\n\n{}{}", name_of(result.kind), counted(result.nodes, "node"),
                  counted(result.ranks_per_node, "rank"), result.reason, system_line(*result.system), table.text(),
                  bullets("Approximations", result.approximations))};
  return with_ranges(report, result, {result.nodes, result.ranks_per_node, true}, time_in);
}

Report report_of(const Congestion& result) {
  constexpr std::array keys{"latency", "bandwidth", "allreduce"};
  constexpr std::array labels{"random ring latency, 8 B", "random ring bandwidth a rank, 128 KiB", "allreduce, 8 B"};
  Json impact = Json::object();
  Json tail_impact = Json::object();
  Table table("lrrrr");
  table.row({"test", "isolated", "loaded", "impact", "at 99%"});
  for (std::size_t test = 0; test < keys.size(); ++test) {
    const TimeHistogram& isolated = result.isolated[test];
    const TimeHistogram& loaded = result.loaded[test];
    const double mean = loaded.mean().real() / isolated.mean().real();
    const double tail = loaded.percentile(99).real() / isolated.percentile(99).real();
    impact[keys[test]] = mean;
    tail_impact[keys[test]] = tail;
    const auto shown = [&](Time time) {
      return gpcnet::tests[test] == gpcnet::Test::bandwidth ? show(gpcnet::bandwidth_bytes / time) : show(time);
    };
    table.row({labels[test], shown(isolated.mean()), shown(loaded.mean()), fmt::format("{:.2f}x", mean),
               fmt::format("{:.2f}x", tail)});
  }
  const System& system = *result.system;
  return {{{"machine", system.machine.name},
           {"nodes", result.nodes},
           {"ppn", result.ranks_per_node},
           {"warm_up_s", result.warm_up},
           {"steady", result.is_steady},
           {"impact", impact},
           {"impact_p99", tail_impact},
           {"isolated", canary_figures(result.isolated)},
           {"loaded", canary_figures(result.loaded)}},
          fmt::format("GPCNeT: {} of {} nodes measure, at {} a node\non {}\n\n{}", result.canary_nodes, result.nodes,
                      counted(result.ranks_per_node, "rank"), system_line(system), table.text())};
}

Report report_of(const Saturation& result) {
  const Machine& machine = result.system->machine;
  const SaturationPlan& plan = result.plan;
  Json::array_t rows;
  Table table("rrrr");
  table.row({"offered", "accepted", "mean latency", "99% latency"});
  for (const auto& [offered, accepted, latency] : result.points) {
    rows.push_back({{"offered", offered},
                    {"accepted", accepted},
                    {"latency_s", Json{{"mean", latency.mean()}, {"p99", latency.percentile(99)}}}});
    table.row({fmt::format("{:.3f}", offered), fmt::format("{:.3f}", accepted), show(latency.mean()),
               show(latency.percentile(99))});
  }
  return {{{"machine", machine.name},
           {"routing", machine.routing_name},
           {"pattern", plan.pattern},
           {"traffic", plan.ordered ? "ordered" : "bulk"},
           {"duration_s", plan.duration},
           {"warm_up_s", result.warm_up},
           {"rows", rows},
           {"saturation", result.saturates_at},
           {"packets", Json{{"hops", result.switch_crossings}}}},
          fmt::format("{} traffic on {} ({}; {} routing)\nmeasured for {} after a warm-up of {}; loads are shares of a "
                      "NIC's link\n\n{}",
                      plan.pattern, machine.name, machine.topology->shape(), machine.routing_name, show(plan.duration),
                      show(result.warm_up), table.text()) +
              (result.saturates_at ? fmt::format("\nIt saturates at {:.3g}.\n", *result.saturates_at) : "")};
}

}  // namespace fabrisim
