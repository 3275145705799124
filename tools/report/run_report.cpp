#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "models/topology/host_list.hpp"
#include "mpi_replay/scenario/accuracy.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/message_trace_report.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/report/training_report.hpp"
#include "tools/report/verdict.hpp"

namespace fabrisim {
namespace {

struct BusyLink {
  PortId port;
  double utilization;
};

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

Json latency_value(const TimeHistogram& latency) {
  return {{"mean", latency.mean()},
          {"p50", latency.percentile(50)},
          {"p90", latency.percentile(90)},
          {"p99", latency.percentile(99)},
          {"max", latency.max()}};
}

Json::array_t heaviest(std::vector<Contribution> found, const std::function<std::string(std::uint32_t)>& name_of) {
  std::sort(found.begin(), found.end(),
            [](auto& a, auto& b) { return std::pair(b.time, a.key) < std::pair(a.time, b.key); });
  found.resize(std::min<std::size_t>(found.size(), 6));
  Json::array_t list;
  for (const auto& [key, time] : found) list.push_back({{"name", name_of(key)}, {"time_s", time}});
  return list;
}

class RunReport {
 public:
  explicit RunReport(const Result& result)
      : placed_(*result.placed), machine_(result.machine()), job_(placed_.job), result_(result) {}

  Report make() {
    add_overview();
    add_training(report_, result_);
    add_critical_path();
    add_messages();
    add_queues();
    add_hops();
    add_links();
    add_surroundings();
    add_caveats();
    report_.data["digest"] = fmt::format("{:016x}", result_.digest);
    return std::move(report_);
  }

 private:
  void add(const std::string& name, Json value) { report_.data[name] = std::move(value); }

  void add_rank_time(Table& table, const std::string& label, const std::string& key,
                     Time (*time_of)(const RankTimes&)) {
    Time most;
    for (const RankTimes& rank : result_.ranks) most = std::max(most, time_of(rank));
    const Time mean = result_.mean_over_ranks(time_of);
    add(key, Json{{"mean", mean}, {"max", most}});
    if (most.zero() && key == "recorded_s") return;
    table.row({label, fmt::format("{} a rank on average ({} of the run), at most {}", show(mean),
                                  percent(share_of(mean.real(), result_.time.real())), show(most))});
  }

  void add_damage(Table& table) {
    const Wiring& wiring = machine_.wiring();
    std::vector<std::string> failed;
    std::vector<std::string> slowed;
    for (PortId port = 0; port < std::max(machine_.failed.size(), machine_.damaged_classes.size()); ++port) {
      if (!wiring.starts_cable(port)) continue;
      if (!machine_.failed.empty() && machine_.failed[port]) failed.push_back(machine_.topology->link_name(port));
      if (machine_.class_at(port) != wiring.link_class(port)) slowed.push_back(machine_.topology->link_name(port));
    }
    add("failed_links", failed);
    add("slow_links", slowed);
    if (!failed.empty())
      table.row({"Failed", fmt::format("{}, such as {}", counted(std::ssize(failed), "cable"), failed.front())});
    if (!slowed.empty())
      table.row({"Slowed", fmt::format("{}, such as {}", counted(std::ssize(slowed), "cable"), slowed.front())});
  }

  void add_surroundings() {
    const OtherTraffic& others = placed_.others;
    Json::array_t jobs;
    Table table("ll");
    const auto delays = [](const TimeHistogram& latency) {
      return fmt::format("latency median {}, 99% {}", show(latency.percentile(50)), show(latency.percentile(99)));
    };
    for (const auto& [passes, pass_time, latency, name, ranks, nodes, is_of_mix] : result_.neighbours) {
      jobs.push_back({{"workload", name},
                      {"ranks", ranks},
                      {"nodes", nodes},
                      {"passes", passes},
                      {"time_s", passes > 0 ? Json(pass_time) : Json()},
                      {"messages", is_of_mix ? Json() : Json(latency.count())},
                      {"latency_s", is_of_mix ? Json() : latency_value(latency)}});
      if (is_of_mix) continue;
      table.row({name, fmt::format("{}; {}", counted(nodes, "node"),
                                   passes > 0 ? fmt::format("ran {}, {} each", counted(passes, "time"), show(pass_time))
                                              : "did not finish once")});
      table.row({"", fmt::format("{}; {}", counted(latency.count(), "message"), delays(latency))});
    }
    if (placed_.scenario.jobs) {
      table.row({"the centre's jobs",
                 fmt::format("on {}; {} of them use the fabric", counted(others.mix_nodes, "node"),
                             std::ranges::count(result_.neighbours, true, &NeighbourResult::is_of_mix))});
    }
    add("neighbours", jobs);
    if (const auto& background = result_.background) {
      add("background", Json{{"nodes", others.background_nodes.size()},
                             {"offered", others.background_load},
                             {"accepted", background->accepted},
                             {"latency_s", latency_value(background->latency)}});
      table.row({"background",
                 fmt::format("{}; {:.3f} accepted of {:.3f}; {}", counted(std::ssize(others.background_nodes), "node"),
                             background->accepted, others.background_load, delays(background->latency))});
    }
    report_.text += table.section("Other traffic, until the main job ended");
  }

  void add_shortcuts(Table& table) {
    const auto& [longest_train, iterations, time, blur, in_queues] = result_.shortcuts;
    add("shortcuts", Json{{"longest_train", longest_train}, {"skipped_iterations", iterations}, {"skipped_s", time}});
    std::vector<std::string> taken;
    if (longest_train > 1) taken.push_back(fmt::format("trains of up to {} packets", with_commas(longest_train)));
    if (!blur.zero()) taken.push_back(fmt::format("long ones of up to {}", show(blur)));
    if (iterations > 0) {
      taken.push_back(fmt::format("{} ({} of the time) extrapolated", counted(iterations, "iteration"),
                                  percent(share_of(time.real(), result_.time.real()))));
    }
    if (!taken.empty()) table.row({"Shortcuts", join(taken) + "; --model packet takes none"});
  }

  void add_overview() {
    const WorkloadInfo& workload = placed_.workload().info();
    report_.data = {{"workload", workload.name},
                    {"machine", machine_.name},
                    {"topology", machine_.topology->shape()},
                    {"routing", machine_.routing_name},
                    {"library", placed_.library().name},
                    {"model", network_model_names.at(static_cast<std::size_t>(machine_.model))},
                    {"seed", static_cast<std::int64_t>(placed_.scenario.seed)},
                    {"ranks", workload.ranks},
                    {"nodes", job_.nodes.size()},
                    {"ppn", job_.ranks_per_node},
                    {"ppn_reason", job_.reason},
                    {"time_s", result_.time}};
    report_.text = fmt::format("{}\non {}\n\n", workload.name, system_line(*placed_.system));
    Table table("ll");
    table.row({"Ranks", fmt::format("{} on {} of {}, {} a node ({})", with_commas(workload.ranks),
                                    with_commas(std::ssize(job_.nodes)), counted(machine_.wiring().nodes(), "node"),
                                    job_.ranks_per_node, job_.reason)});
    table.row({"Nodes", some_node_names(*machine_.topology, job_.nodes)});
    add_damage(table);
    table.row({"Run time", show(result_.time)});
    const std::optional<Range<Time>> range = range_of(result_);
    add("range_s", range ? Json(Json::array_t{range->least, range->most}) : Json());
    if (range) table.row({"Range", fmt::format("{} to {} on the real machine", show(range->least), show(range->most))});
    add_rank_time(table, "Compute", "compute_s", [](const RankTimes& rank) { return rank.compute; });
    add_rank_time(table, "In MPI", "mpi_s", [](const RankTimes& rank) { return rank.in_mpi(); });
    add_rank_time(table, "As recorded", "recorded_s", [](const RankTimes& rank) { return rank.recorded; });
    add_shortcuts(table);
    report_.text += table.text();
  }

  void add_critical_path() {
    Json causes = Json::object();
    for (std::size_t i = 0; i < cause_names.size(); ++i)
      causes[std::string(cause_names[i])] = result_.last.path.spent(static_cast<Cause>(i));
    add("critical_path_s", causes);
    add("compute_between_polls", placed_.workload().info().recorded.share_between_polls());
    add("last_rank", result_.last.rank);
    if (result_.timeline) {
      const Contributors found = result_.last.path.contributors();
      const std::vector<std::string>& calls = placed_.workload().info().call_names;
      add("contributors",
          Json{{"calls", heaviest(found.labels.all(), [&](std::uint32_t call) { return calls.at(call); })},
               {"calls_exact", found.labels.is_exact()},
               {"links", heaviest(found.links.all(), [&](PortId port) { return machine_.topology->link_name(port); })},
               {"links_exact", found.links.is_exact()}});
    }
    report_.text += critical_path_text(report_.data);
    add("verdict", verdict_on(report_.data));
  }

  void add_messages() {
    const MessageStatistics& messages = result_.messages;
    const std::int64_t total = result_.total_messages();
    Json by_protocol = Json::object();
    std::vector<std::string> protocols;
    for (std::size_t i = 0; i < protocol_names.size(); ++i) {
      const std::int64_t count = messages.by_protocol[i];
      by_protocol[std::string(protocol_names[i])] = count;
      if (count > 0) protocols.push_back(fmt::format("{} {}", with_commas(count), protocol_names[i]));
    }
    const TimeHistogram& latency = messages.latency;
    add("p2p", Json{{"messages", result_.p2p.messages}, {"bytes", result_.p2p.bytes}});
    add("messages", Json{{"total", total}, {"by_protocol", by_protocol}, {"retries", messages.retries}});
    add("latency_s", latency_value(latency));

    Table table("ll");
    table.row({"Total", fmt::format("{}: {} point-to-point ({}), {} in collectives", with_commas(total),
                                    with_commas(result_.p2p.messages), show(result_.p2p.bytes),
                                    with_commas(total - result_.p2p.messages))});
    if (total > 0) {
      table.row({"Protocols", join(protocols)});
      table.row(
          {"Latency", fmt::format("median {}, 90% {}, 99% {}, max {}", show(latency.percentile(50)),
                                  show(latency.percentile(90)), show(latency.percentile(99)), show(latency.max()))});
      if (messages.retries > 0)
        table.row({"Sent again",
                   fmt::format("{} that found no buffer at the receiver", counted(messages.retries, "message"))});
    }
    report_.text += table.section("Messages");
  }

  void add_queues() {
    std::vector<RankId> ranks(result_.loads.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    const auto weight = [&](RankId rank) {
      const QueuePeaks& peaks = result_.loads[rank].queues;
      return std::tuple(peaks.unexpected_bytes, peaks.unexpected, peaks.posted, ~rank);
    };
    const auto shown = std::min<std::ptrdiff_t>(std::ssize(ranks), 16);
    std::partial_sort(ranks.begin(), ranks.begin() + shown, ranks.end(),
                      [&](RankId a, RankId b) { return weight(a) > weight(b); });
    Json::array_t by_rank;
    Table table("rrrr");
    table.row({"rank", "unexpected data", "unexpected messages", "posted receives"});
    for (const RankId rank : std::span(ranks.begin(), ranks.begin() + shown)) {
      const auto [bytes, unexpected, posted] = result_.loads[rank].queues;
      by_rank.emplace_back(
          Json{{"rank", rank}, {"peak_bytes", bytes}, {"peak_messages", unexpected}, {"peak_posted", posted}});
      if (by_rank.size() == 1 || (by_rank.size() <= 3 && unexpected > 0))
        table.row({std::to_string(rank), show(bytes), with_commas(unexpected), with_commas(posted)});
    }
    QueuePeaks most = result_.loads[ranks[0]].queues;
    for (const RankLoad& load : result_.loads) {
      most.unexpected = std::max(most.unexpected, load.queues.unexpected);
      most.posted = std::max(most.posted, load.queues.posted);
    }
    add("unexpected", Json{{"peak_bytes", most.unexpected_bytes},
                           {"rank", ranks[0]},
                           {"peak_messages", most.unexpected},
                           {"peak_posted", most.posted},
                           {"ranks", by_rank}});
    report_.text += table.section("Fullest match queues, at their peaks");
  }

  void add_hops() {
    const auto& counts = result_.messages.hops.counts();
    Json by_hops = Json::object();
    Table table("rrrl");
    for (std::size_t hops = 0; hops < counts.size(); ++hops) {
      if (counts[hops] == 0) continue;
      by_hops[std::to_string(hops)] = counts[hops];
      const double share = share_of(static_cast<double>(counts[hops]), static_cast<double>(result_.total_messages()));
      table.row({hops == 0 ? "0 (same node)" : std::to_string(hops), with_commas(counts[hops]), percent(share),
                 std::string(static_cast<std::size_t>(std::lround(40 * share)), '#')});
    }
    const NetworkCounters& network = result_.network;
    add("hops", Json{{"messages", by_hops}});
    add("packets", Json{{"total", network.packets},
                        {"hops", network.switch_crossings},
                        {"adaptive", network.adaptive_packets},
                        {"trimmed", network.trimmed},
                        {"retransmitted", network.retransmitted}});
    report_.text += table.section("Messages by switches crossed");
  }

  [[nodiscard]] std::vector<BusyLink> busiest_links() const {
    std::vector<BusyLink> links;
    for (PortId port = 0; port < result_.network.link_bytes.size(); ++port) {
      const Bytes bytes = result_.network.link_bytes[port];
      if (bytes.zero()) continue;
      const double busy_s = bytes.real() / machine_.link_at(port).bandwidth.bytes_per_s;
      // A message that nobody receives may still be on its way when the run ends.
      links.push_back({port, std::min(1.0, share_of(busy_s, to_seconds(result_.time)))});
    }
    const auto shown = std::min<std::ptrdiff_t>(std::ssize(links), 5);
    std::partial_sort(links.begin(), links.begin() + shown, links.end(), [](const BusyLink& a, const BusyLink& b) {
      return a.utilization != b.utilization ? a.utilization > b.utilization : a.port < b.port;
    });
    links.erase(links.begin() + shown, links.end());
    return links;
  }

  void add_links() {
    const std::vector<BusyLink> links = busiest_links();
    Json::array_t busiest;
    Table table("llrrl");
    for (const auto& [port, utilization] : links) {
      const std::string name = machine_.topology->link_name(port);
      const Bytes bytes = result_.network.link_bytes[port];
      const auto& foreign = result_.network.neighbours_link_bytes;
      const Bytes others = foreign.empty() ? Bytes() : foreign[port];
      const std::string& link_class = machine_.link_at(port).name;
      busiest.push_back({{"name", name},
                         {"class", link_class},
                         {"bytes", bytes},
                         {"utilization", utilization},
                         {"neighbours_bytes", others}});
      table.row({name, link_class, show(bytes), percent(utilization) + " busy",
                 others.zero() ? "" : fmt::format("and {} of other jobs", show(others))});
    }
    add("links", Json{{"max_utilization", links.empty() ? 0.0 : links.front().utilization},
                      {"paused_s", 1e-9 * static_cast<double>(result_.network.paused_ns)},
                      {"busiest", busiest}});
    report_.text += table.section("Busiest links");
  }

  void add_caveats() {
    const Unreceived& unreceived = result_.unreceived;
    add("unreceived", Json{{"messages", unreceived.count.messages},
                           {"bytes", unreceived.count.bytes},
                           {"examples", unreceived.examples}});
    add("approximations", result_.approximations);
    Table examples("l");
    for (const std::string& example : unreceived.examples) examples.row({example});
    report_.text +=
        examples.section(fmt::format("Never received: {}, such as", counted(unreceived.count.messages, "message")));
    report_.text += bullets("Approximations", result_.approximations);
  }

  const PlacedScenario& placed_;
  const Machine& machine_;
  const Job& job_;
  const Result& result_;
  Report report_;
};

}  // namespace

std::string system_line(const System& system) {
  const Machine& machine = system.machine;
  return fmt::format("{} ({}; {} routing; {}library {})", machine.name, machine.topology->shape(), machine.routing_name,
                     system.library.ccl ? "" : "MPI ", system.library.name);
}

Report report_of(const Result& result) {
  Report report = RunReport(result).make();
  const std::string& region = result.scenario().workload->source.region;
  report.data["region"] = region.empty() ? Json() : Json(region);
  if (result.message_trace) add_message_trace(report, result);
  return report;
}

Report storable_report(const Result& result) {
  Report report = report_of(result);
  report.sheets = run_sheets(result);
  report.scenario = scenario_texts(result);
  return report;
}

}  // namespace fabrisim
